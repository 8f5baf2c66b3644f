"""The commands that judge a line, and show the rules and the log."""
