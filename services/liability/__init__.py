"""The liability service."""
