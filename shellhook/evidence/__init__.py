"""Facts about the files that a line would take: how many there are, and which of them have another copy."""
