"""Guards AI agents. A *host* is the program that runs an agent, such as WorkBuddy or Claude Code.

`hosts` says what differs between hosts, `install` makes a host call shellhook's hook, and `hook` answers those calls.
"""
