"""Whether measured perspective could come from a camera."""
