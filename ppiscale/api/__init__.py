"""One file, with no cluster, and with a store only for comparison."""
