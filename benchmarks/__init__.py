"""Accuracy and speed measurements. Run each as `python -m benchmarks.<name>` from the repository root."""
