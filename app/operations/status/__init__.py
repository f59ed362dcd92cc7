"""The status and the report of a recovery."""
