"""A project's named tasks: package scripts, Make targets and just recipes. Each is read, and none is run."""
