"""Proves by their flows that two versions of Python functions do the same."""
