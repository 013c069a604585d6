"""The three stages over a recording, without DDS and without dropping a frame."""
