"""Brings proven fixes to the user's branch, or to pull requests."""
