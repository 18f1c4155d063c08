"""Line segments, vanishing points, walls, the horizon, haze and which way is up."""
