"""Removing what runs made: `clean` and `reset`."""
