"""Offline evaluation: tables and labelled images to PCD and the classic scores, compared."""
