"""Any ordinary image or video to upright 8-bit RGB."""
