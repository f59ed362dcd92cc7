"""Examines a project's set-up, and names the remedy for each fault."""
