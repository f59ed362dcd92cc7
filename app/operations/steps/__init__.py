"""A recovery that a person drives one step at a time."""
