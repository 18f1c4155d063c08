"""Check generated images and rendered video for structural faults."""
