"""Claims about things against their detections."""
