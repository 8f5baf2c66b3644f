"""Talk to a language model, at an OpenAI-compatible server or through an agent CLI.

`consult` is the way in. `prompts` holds all that is sent, and `client` or `agent_cli` sends it.
"""
