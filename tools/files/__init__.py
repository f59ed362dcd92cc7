"""Reads and writes small files safely."""
