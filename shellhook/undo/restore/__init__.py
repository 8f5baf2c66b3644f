"""Compares entries with the disk, and puts their files back."""
