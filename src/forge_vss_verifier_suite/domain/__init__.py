"""Typed, validated values: assertions, ledgers, observations, violations and results. No I/O."""
