"""Seeded simulators, for the demo and the tests. They prove no accuracy."""
