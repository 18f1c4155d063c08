"""Whether one run is better than another, from their results files alone."""
