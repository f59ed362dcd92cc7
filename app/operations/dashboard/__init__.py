"""What the pages show of runs."""
