"""Interface types, candidate assemblies, and matching the deposited ones."""
