"""The failure service."""
