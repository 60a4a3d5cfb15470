"""Finding enrolled logos: describing a photo, naming what was described, and the gallery."""
