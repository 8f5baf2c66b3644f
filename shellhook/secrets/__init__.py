"""Recognises secrets, hides them, and works out where a line would put them. See `docs/secrets.md`.

Recognising: `names` and `shapes`, and `options` for the secrets among a command's arguments.
Hiding: `masking` for what is stored or sent, and `redaction` for `shellhook redact`.
Following: `screening` says quickly whether a line needs a closer look. `flow` then follows each possible secret from
its source (`sources`, `variables`, `containers`, `git_output`) through `filters` to the screen, a file or the network.
`contents` says whether it really is a secret, and `git_index` whether git would take it in.
"""
