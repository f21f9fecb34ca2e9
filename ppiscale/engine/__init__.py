"""The Dask cluster, batches, the sandbox and progress: what any stage needs. It knows no science."""
