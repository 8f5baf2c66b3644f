"""Guards a person's terminal: the checker that each shell talks to, its messages and questions, and shell setup."""
