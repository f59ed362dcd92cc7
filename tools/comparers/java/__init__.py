"""Compares two versions of Java code, with the project's own JDK."""
