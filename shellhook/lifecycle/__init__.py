"""The project lifecycle: an agent may change code only after a person has approved and merged a proposal.

The modules at this level carry out the person's commands. `project/` reads a project's state from disk, and `enforce/`
holds an agent's requests to that state. Those two are all that the gate imports.
"""
