"""The simulated shell: its state, the record of a walk, and what words expand to and name in it."""
