"""The tracker: its items, its set-up, and what runs file in it."""
