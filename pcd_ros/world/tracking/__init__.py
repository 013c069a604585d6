"""The tracks: their filter, their motion, their state and their identity."""
