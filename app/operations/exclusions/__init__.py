"""Reports what hides code from analyzers, and keeps a team's decisions about it."""
