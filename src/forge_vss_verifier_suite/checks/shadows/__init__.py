"""Whether the declared lights can cast the shadows that were measured."""
