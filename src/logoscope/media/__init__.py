"""Photos, artwork and video in; drawings out."""
