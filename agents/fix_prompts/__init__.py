"""Fix prompts: findings worded for a developer to paste into an assistant."""
