"""A training set of interfaces whose splits share no relatives. docs/dataset.md describes it."""
