"""Talking to a model, at an OpenAI-compatible server or through an agent CLI: the call, the prompts and the replies."""
