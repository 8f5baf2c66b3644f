"""From effects and facts to one action.

Each step takes concerns and returns concerns: `by_text`, then `by_evidence`, `by_lifecycle` and `by_settings`.
`decide` words each as a finding, and makes the verdict.
"""
