"""A range is the least of its limits, each of which has one cause."""
