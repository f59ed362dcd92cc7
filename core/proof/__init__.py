"""The rules of the proof: what counts as green, and how a red batch is divided."""
