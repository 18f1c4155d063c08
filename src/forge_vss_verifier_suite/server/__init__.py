"""`vss serve`: the verifiers over HTTP."""
