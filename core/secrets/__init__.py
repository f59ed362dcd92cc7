"""Finds secrets, and keeps them out of text and code that leave the machine."""
