"""Gathers every declared table and view, and opens stores with them."""
