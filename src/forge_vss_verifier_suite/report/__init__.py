"""A result to terminal text, an overlay or a page. Needs the result and the picture, never a model."""
