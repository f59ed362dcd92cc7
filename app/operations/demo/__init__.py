"""A whole recovery in a scratch repository."""
