"""The crack service."""
