"""Scoring logos, a trained detector or stored detections against a labelled set."""
