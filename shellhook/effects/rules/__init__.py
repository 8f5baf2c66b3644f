"""The rule files: how they are read, checked, compiled, looked up and matched against a call's arguments."""
