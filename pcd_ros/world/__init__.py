"""Ego motion, ground, clusters, tracks and identities all around the vehicle. It knows no camera."""
