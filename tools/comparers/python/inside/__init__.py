"""Runs in the project's own interpreter, from a copy in the lab. It needs Python 3.8, and no other package."""
