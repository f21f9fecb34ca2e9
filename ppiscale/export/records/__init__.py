"""Replaces the assembly records in a file's text, and leaves every other byte as it is."""
