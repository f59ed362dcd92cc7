"""Where a repository is hosted: GitHub, or any other remote."""
