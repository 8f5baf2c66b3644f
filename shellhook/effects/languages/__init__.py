"""Judges code in other languages that a command carries: SQL, Python, JavaScript, Perl, Ruby, PHP and others.

A script is never run. `following` follows its calls as far as literals and variables settle them: `python` does so
with the real syntax tree, and `scripts` from tokens for the other languages. A call that `library` knows becomes the
same effects as `rm`, `>` or `sh -c`. So a dangerous word in a string or a comment counts for nothing, and a call is
judged by what it is given.
"""
