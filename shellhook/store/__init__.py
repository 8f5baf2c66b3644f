"""SQLite: the log of decisions, and the history of requests."""
