"""What the roles of one run work on: its ledger, its queue and its workspace."""
