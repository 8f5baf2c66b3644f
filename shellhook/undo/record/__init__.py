"""Takes checkpoints around each line, and writes what they show into the journal."""
