"""The commands that set shellhook up, and test that it works."""
