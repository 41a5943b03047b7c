"""Arrays in, results out. Nothing here knows a file, the web, a database or a queue."""
