"""Readers that turn reports into findings."""
