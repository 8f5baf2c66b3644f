"""Shows an answer to the person, offers to run it, and carries a request through its steps."""
