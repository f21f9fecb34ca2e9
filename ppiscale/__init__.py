"""Audit the biological assemblies of the Protein Data Bank."""
