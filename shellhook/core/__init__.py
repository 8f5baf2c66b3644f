"""The gate's data model, and the plumbing that every layer shares."""
