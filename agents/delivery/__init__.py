"""Turns proven fixes into a branch, and into pull requests that each stand alone."""
