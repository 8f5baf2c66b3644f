"""Limits on the size of a request. When one is exceeded, a person is asked and an agent is denied."""

COMMAND_BYTES = 1 << 20
NESTING_DEPTH = 64
PAYLOAD_BYTES = 32 << 20
BRACE_WORDS = 10_000
