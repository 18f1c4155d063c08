"""Many pictures at once: folders, manifests and GenEval's layout, on this machine or a Dask cluster."""
