"""What `pcd profile` says of a profile."""
