"""Evidence from other entries: sequence families, crystal forms and interfaces that recur."""
