"""Each mechanism off in turn, against the same drives with it on."""
