"""The results that operations return and that reports, commands and pages show."""
