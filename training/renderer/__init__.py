"""A small, seeded rasteriser for training scenes. The world is in metres: x right, y ahead, z up."""
