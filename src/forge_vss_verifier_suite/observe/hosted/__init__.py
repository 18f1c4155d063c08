"""Observations from the model ladder: at most three requests a picture, none of which holds a claim."""
