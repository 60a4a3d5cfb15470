"""Logos that spell a name: letters from open fonts, bent and thorned as outlines, then worn by a network."""
