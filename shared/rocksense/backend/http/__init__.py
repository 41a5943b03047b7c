"""What every service does with HTTP."""
