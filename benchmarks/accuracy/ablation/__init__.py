"""Each mechanism off in turn."""
