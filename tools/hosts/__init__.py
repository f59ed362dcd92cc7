"""Where a repository is hosted: a service with an API, or any other remote."""
