"""Grading what is in a mine's database, in batches that survive a kill."""
