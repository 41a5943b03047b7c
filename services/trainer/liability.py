"""Training liability models."""
