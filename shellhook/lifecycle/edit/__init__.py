"""Changes a project's files: all together or not at all, and with their line ends kept."""
