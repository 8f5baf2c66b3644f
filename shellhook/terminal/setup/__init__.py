"""Getting the gate into a person's shells, and proving that it is there."""
