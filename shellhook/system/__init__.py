"""What differs between Linux and macOS."""
