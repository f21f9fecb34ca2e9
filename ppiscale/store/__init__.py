"""The format alone: declaring a table, parts, the manifest, locks and the DuckDB connection."""
