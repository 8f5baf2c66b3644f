"""Makes a host call the hook, and checks that it does.

`user_setup` sets a host up in the home, for every folder, and `project_setup` does it in one project. Both get their
files from `hook_files`, which builds on `hook_settings` and `plugin`. `health` reports on the result.
"""
