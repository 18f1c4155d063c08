"""The three still-image verifiers. Each asks a scene for observations and hands them to the checks."""
