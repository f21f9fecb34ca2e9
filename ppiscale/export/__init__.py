"""Getting results out of a store: coordinates, viewer scripts and the HTML report."""
