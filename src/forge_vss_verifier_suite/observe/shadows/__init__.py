"""Finds objects and their shadows with two small networks on DINOv2 features."""
