"""The roles and gates of a bug fix. Each takes its turn, and names the phase that follows."""
