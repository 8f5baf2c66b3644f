"""AI agents: the hook that their hosts call, and deploying it."""
