"""The commands. Each is thin, and is imported only when it is called."""
