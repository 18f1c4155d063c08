"""Hash-chained receipts of every call, and the telemetry derived from them."""
