"""Compares two versions of Go code, with the project's own compiler."""
