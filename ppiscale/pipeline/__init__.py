"""Listing, planning, the Dask graph and one entry's work."""
