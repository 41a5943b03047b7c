"""Uploads, files, specimens and previews."""
