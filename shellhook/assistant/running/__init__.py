"""Running an accepted command with its output streaming, and keeping an extract of what came of it."""
