"""The user's 3D boxes into the tracks."""
