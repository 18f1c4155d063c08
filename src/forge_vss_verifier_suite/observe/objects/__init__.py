"""Where the things that a call names are, and what they look like."""
