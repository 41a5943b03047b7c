"""Routes that show how an uploaded file is understood."""
