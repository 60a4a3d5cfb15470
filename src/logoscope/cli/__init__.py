"""The `logoscope` command."""
