"""Holds a request to what the project's step allows. `stage.py` is what the gate calls."""
