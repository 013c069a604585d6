"""Many random drives in closed loop, judged against the truth."""
