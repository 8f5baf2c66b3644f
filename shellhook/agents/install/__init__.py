"""Puts the hook, the plugin and the skills where a host loads them, and checks that it does."""
