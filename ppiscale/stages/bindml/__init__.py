"""Gets an alignment for each sequence, and scores the chains with BindML+."""
