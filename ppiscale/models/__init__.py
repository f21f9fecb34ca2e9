"""Fitting and scoring, and the fitted models as plain data."""
