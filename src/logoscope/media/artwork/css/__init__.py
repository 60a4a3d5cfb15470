"""Rewriting an SVG's CSS, as a browser reads it, into the plain attributes that resvg knows.

This runs in the drawing process, under its limits. That process loads nothing else of Logoscope, so imports here are
relative. What can't be drawn as a browser would raises `ValueError` with the cause.
"""
