"""The `vss` command."""
