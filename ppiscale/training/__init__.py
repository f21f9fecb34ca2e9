"""Refit and evaluate the shipped models from labelled structures."""
