"""The one place where processes start."""
