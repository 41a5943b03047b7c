"""Workers that make the heavy passes over recordings, a chunk at a time."""
