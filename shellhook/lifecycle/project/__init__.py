"""A lifecycle project on disk: its files, its state, and changing them all together or not at all."""
