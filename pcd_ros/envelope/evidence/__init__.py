"""What the objects met so far say: their rows, their bound, and whether the detector has changed since."""
