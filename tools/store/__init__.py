"""A run's durable state: findings, jobs and the ledger."""
