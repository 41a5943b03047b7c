"""What the services share: settings, database, store, jobs, keys, HTTP errors, logs and metrics."""
