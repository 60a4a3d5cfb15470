"""One training loop, the tasks that run on it, and export. Needs the `train` extra."""
