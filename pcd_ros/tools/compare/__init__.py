"""`pcd compare`: two runs of one drive, object by object."""
