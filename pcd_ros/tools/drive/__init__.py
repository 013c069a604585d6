"""A simulated vehicle that obeys the limit, and what became of it."""
