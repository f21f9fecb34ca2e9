"""Measures each file: its interfaces, deposited assemblies and candidates."""
