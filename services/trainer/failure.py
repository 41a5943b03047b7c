"""Training failure models."""
