"""Compares JavaScript and TypeScript. Python reads and rewrites the code, and the scripts in `static/` run it."""
