"""Finding logos in photos and video."""
