"""Plans, starts, resumes and answers a recovery, and carries it to another clone."""
