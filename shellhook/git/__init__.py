"""Reading repositories. git is the only program that the gate starts."""
