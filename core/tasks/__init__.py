"""Types and rules for tasks: runs in which roles take turns on one change, such as a bug fix."""
