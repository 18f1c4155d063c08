"""The recipe for the shadow networks."""
