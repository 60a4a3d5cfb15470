"""Labelled scenes made from artwork and backgrounds."""
