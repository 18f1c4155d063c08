"""Runs the still-image verifiers together, and turns their findings into results with receipts."""
