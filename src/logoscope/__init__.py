"""Logoscope: find, detect and generate logos."""
