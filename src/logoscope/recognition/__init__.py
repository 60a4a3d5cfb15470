"""Naming a box: embedder, gallery and calibration."""
