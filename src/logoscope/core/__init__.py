"""Boxes, detections, errors and stored files."""
