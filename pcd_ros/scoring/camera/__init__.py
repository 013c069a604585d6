"""A camera detector under test: the tracks in its image, and its boxes on them."""
