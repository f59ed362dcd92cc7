"""Compares two versions of C# code, with the project's own .NET SDK."""
