"""The person's side: the checker that each shell talks to, its messages and questions, and shell setup."""
