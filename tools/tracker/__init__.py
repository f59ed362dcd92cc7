"""The tracker's files and their cache. What `ready` needs imports nothing heavy."""
