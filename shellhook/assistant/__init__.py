"""From words to a command that is explained, gated, run and remembered."""
