"""Training crack models."""
