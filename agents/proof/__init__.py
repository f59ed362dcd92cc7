"""The one proof that every change goes through."""
