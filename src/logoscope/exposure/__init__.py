"""Appearances, exposure figures and the report."""
