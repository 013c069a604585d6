"""`pcd run` under random kills, hangs, silent topics and a full disk."""
