"""Table declarations, Parquet parts, the manifest and the DuckDB views."""
