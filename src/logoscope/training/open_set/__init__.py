"""Training the networks that find any enrolled logo, and calibrating their evidence."""
