"""Runs an accepted command with its output streaming, and captures the start of that output."""
