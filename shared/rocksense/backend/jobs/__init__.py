"""Long work, kept in the jobs table so that nothing accepted is lost."""
