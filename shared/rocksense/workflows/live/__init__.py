"""Scoring a signal while it is being recorded, with the code that scores whole recordings."""
