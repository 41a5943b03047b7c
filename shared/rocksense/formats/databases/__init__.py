"""Mines' own databases: Postgres, MySQL or MariaDB, and SQLite."""
