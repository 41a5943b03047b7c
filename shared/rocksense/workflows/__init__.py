"""Whole tasks on files, called by the library, the CLI and the services alike."""
