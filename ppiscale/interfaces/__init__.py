"""Lattice search, buried area, beta contacts and the other interface features."""
