"""Nodes for ComfyUI, and the pack that makes it load them."""
