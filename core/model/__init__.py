"""The records of the product: findings, jobs, change sets, fixes and runs."""
