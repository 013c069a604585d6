"""`pcd export`: the frames to retrain on."""
