"""Code in other languages that a command carries: SQL, and inline Python, JavaScript, Perl, Ruby, PHP and others.

A script is never run. Its calls are followed as far as literals and variables settle them (`python` with the real
syntax tree, `scripts` from tokens for the rest), and those that `library` lists become the same effects as `rm`, `>`
or `sh -c`. So a dangerous word in a string or a comment is nothing, and a call is judged by what it is given.
"""
