"""The routes. Each only parses, and calls an operation."""
