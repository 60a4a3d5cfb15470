"""Detection and generation scores."""
