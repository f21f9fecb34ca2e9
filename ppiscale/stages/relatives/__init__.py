"""Compares entries with one another: families, crystal forms and recurring interfaces."""
