"""What the pages show of runs, and of all that waits for a person."""
