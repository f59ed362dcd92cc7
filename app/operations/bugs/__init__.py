"""Bug fixes: starting one, how it stands, a person's answers, and landing it."""
