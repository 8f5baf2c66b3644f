"""Questions that later stages ask about a line's calls, so that they need not know any program's name."""
