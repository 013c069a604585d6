"""Point clouds to sweeps, ground, cells and clusters, and those into the tracks."""
