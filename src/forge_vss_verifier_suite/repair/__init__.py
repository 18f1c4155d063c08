"""Bounded repair: a FAIL to masks, edits and their cost. It calls the suite, and no verifier imports it."""
