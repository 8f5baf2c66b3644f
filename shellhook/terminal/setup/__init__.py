"""Gets the gate into a person's shells, and proves that it is there.

`shells` finds the shells and their rc files, and `rc_files` edits those. `temporary_shell` starts a shell with extra
start-up lines, which serves `setup --try`, and the `canary` test of `doctor`.
"""
