"""Radar scans to returns with a speed over the ground, and those into the tracks."""
