"""The SQLite database with the log of decisions and the history of requests, and a reader of shell history."""
