"""Proves by their flows that two versions of JavaScript functions do the same."""
