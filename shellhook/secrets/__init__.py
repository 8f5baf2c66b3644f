"""All that shellhook knows about secrets. `docs/secrets.md` says what comes of it.

What one looks like: `names` and `shapes`, and `options` for those in a command's words.
Hiding them: `masking` for what is stored or sent, and `redaction` for `shellhook redact`.
Where they end up: `screening` says quickly whether a line needs a closer look. `flow` then follows each of its
`sources` through `filters` to the screen, a file or the network, and `contents` says whether it really holds a secret.
`containers`, `git_output` and `git_index` do the same for docker and git.
"""
