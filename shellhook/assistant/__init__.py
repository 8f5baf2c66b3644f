"""Turns words into a command, which is then explained, checked by the gate, run and remembered."""
