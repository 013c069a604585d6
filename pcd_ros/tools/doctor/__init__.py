"""Checks a live system or a bag before a drive, and says how to mend what is wrong."""
