"""Observations and assertions to violations. Pure: no pixels, models or clock."""
