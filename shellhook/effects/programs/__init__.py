"""Handlers for programs whose arguments are a language. A program's entry names one as `handler = "module.function"`.

A handler takes the `Invocation` of one call, records effects through it, and may return the `Stream` that the program
prints. It replaces the entry's rules, so it calls `follow_rules(run)` or `apply_rules(run)` where
they should count too, and `run.only_pretends()` for `--help` and dry runs. A handler that records nothing has proven
the command read-only: record `program.unknown` or `program.change` otherwise.

Words may hold marks (`syntax/marks.py`): `run.walker.shown(word)` spells them out, `marks.is_known(word)` tells whether
there is an unknown value in one, and `marks.without_globs(word)` readies one to be read as code.
`texts.text_of(run, stream)` gives the text of standard input (`run.stdin`) or of a file (`run.contents(word)`).
"""
