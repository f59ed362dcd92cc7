"""Rules for edits: exact replacement, splitting, formatting, and following findings through them."""
