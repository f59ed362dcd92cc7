"""Documents, diffs and other text."""
