"""What every layer shares. Imported on the hook's path, so modules here import next to nothing."""
