"""What waits for a person, across recoveries and bug fixes."""
