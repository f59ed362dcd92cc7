"""A fleet: its database, its manifest, its durable queue and its workers' clones."""
