"""Naming what was described: matching, reading names, verifying, and calibrated scores."""
