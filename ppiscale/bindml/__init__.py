"""BindML+: alignments, substitution models, trees, likelihoods and sites."""
