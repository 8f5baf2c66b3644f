"""One call of a program: how its effects are recorded, from its rules or by a guess."""
