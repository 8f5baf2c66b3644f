"""Holds a request to what the project's step allows. The gate calls `stage.py`, and policy weighs what that finds."""
