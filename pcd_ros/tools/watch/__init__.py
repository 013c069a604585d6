"""`pcd watch`: a running chain as text."""
