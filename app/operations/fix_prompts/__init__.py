"""Fix prompts on pull requests, the webhook that posts them, and their metrics."""
