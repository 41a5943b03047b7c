"""Failure probability from the cepstra of acoustic emission (Minerals 12:1548)."""
