"""Checks test results against the specs, finds which code they cover, and writes the reports."""
