"""A 3D detector, as one kind of detector under test."""
