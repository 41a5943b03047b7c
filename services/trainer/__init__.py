"""Training, validation and the model registry."""
