"""A project's lifecycle: its state on disk, what each step lets an agent write, and the moves between steps."""
