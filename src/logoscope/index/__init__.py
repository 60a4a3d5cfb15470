"""A pile of photos and video, described once with no gallery, and the questions that it then answers."""
