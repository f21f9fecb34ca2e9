"""A file's bytes to plain arrays, symmetry and deposited assemblies."""
