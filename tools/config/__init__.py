"""Settings, approvals, saved projects and the files that configure editors."""
