"""Compares two versions of Python code, with the interpreter that the project's checks use."""
