"""Makes a host call the hook, and checks that it does.

There are two places to set a host up: `user_setup` does it in the home, for every folder, and `deploy` in a project.
Both get their files from `wiring`, which builds on `hook_settings` and `plugin`. `health` reports on the result.
"""
