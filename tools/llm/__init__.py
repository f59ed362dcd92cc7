"""Model requests, with their budget and back-off."""
