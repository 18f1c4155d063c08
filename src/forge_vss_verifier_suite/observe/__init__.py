"""Pixels to observations, by local models or through a hosted one. Nothing here sees an assertion."""
