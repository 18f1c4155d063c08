"""A prompt to claims and a VSS-1 ledger. No verifier imports this, so none ever sees a prompt."""

from .reading import Reading, parse_prompt, read_prompt

__all__ = ["Reading", "parse_prompt", "read_prompt"]
