"""Boxes, detections and errors. NumPy only."""
