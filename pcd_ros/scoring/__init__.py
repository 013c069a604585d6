"""For one camera: projection, occlusion, matching and the class of each track, down to samples."""
