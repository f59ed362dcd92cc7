"""Sets a project up and configures it."""
