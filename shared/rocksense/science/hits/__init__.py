"""Classic acoustic-emission hits: finding them, measuring them, and their statistics."""
