"""Talking to an OpenAI-compatible server: the call, the prompts, and the reading of replies."""
