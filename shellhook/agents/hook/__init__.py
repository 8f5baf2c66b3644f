"""Answers the events that a host sends to the hook. Start reading at `answers.py`.

`payload` reads an event, `tool_calls` and `unknown_tools` turn a tool call into a request for the gate, and `messages`
words the answer. `turns` and `duplicates` relate an event to earlier ones. A host's first event is answered by `fresh`,
which stays behind as the `warm` checker. That answers the later events, and does the `follow_ups`.
"""
