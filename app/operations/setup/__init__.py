"""Sets a project up, configures it, and removes what was made for it."""
