"""The checks. Each looks at one kind of fact, and returns concerns."""
