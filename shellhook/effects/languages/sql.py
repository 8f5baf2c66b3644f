"""Finds the SQL statements that lose data."""

import operator
from itertools import takewhile

from shellhook.core import limits
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.languages import sql_tokens, unread
from shellhook.effects.languages.sql_tokens import Term, keyword
from shellhook.effects.shell.state import Stream
from shellhook.effects.shell.texts import first_part, text_of
from shellhook.syntax import marks

_READING = {"", "SELECT", "SHOW", "DESCRIBE", "DESC", "EXPLAIN", "PRAGMA", "VALUES", "WITH", "FROM", "SUMMARIZE"}
# After any other first word (GRANT, SHOW, HELP…), DELETE and DROP are only names.
_MAY_ACT = {
    "DROP", "TRUNCATE", "DELETE", "UPDATE", "ALTER", "WITH", "SELECT", "INSERT", "USE", "SET", "DECLARE",
    "BEGIN", "IF", "ELSE", "FOR", "WHILE", "LOOP", "PRINT", "COPY", "DO", "EXEC", "EXECUTE", "CREATE",
}  # fmt: skip
_STORED_CODE = {"TRIGGER", "PROCEDURE", "PROC", "FUNCTION", "RULE", "POLICY", "EVENT", "TASK", "PUBLICATION"}
_HOLDING_DATA = {
    "TABLE", "DATABASE", "SCHEMA", "KEYSPACE", "TABLESPACE", "OWNED", "COLUMNFAMILY", "MEASUREMENT", "SERIES",
    "CATALOG", "PARTITION", "PART",
}  # fmt: skip
_OTHER_OBJECTS = _STORED_CODE | {
    "INDEX", "VIEW", "MATERIALIZED", "SEQUENCE", "TYPE", "DOMAIN", "EXTENSION", "USER", "ROLE", "LOGIN", "SUBSCRIPTION",
    "DICTIONARY", "CONSTRAINT", "PRIMARY", "FOREIGN", "KEY", "CHECK", "WAREHOUSE", "STAGE", "SERVER", "RETENTION",
}  # fmt: skip
_COLUMN_TRAITS = {"DEFAULT", "NOT", "IDENTITY", "EXPRESSION"}
_FILLERS = {"IF", "NOT", "EXISTS", "TABLE", "FROM", "ONLY", "COLUMN", "IGNORE", "LOW_PRIORITY", "QUICK", "BY", "TOP"}
_BEFORE_A_CLAUSE = {"ON", "FOR", "KEY", "DO", "AFTER", "BEFORE", "OF", "AS", ","}  # ON DELETE CASCADE, FOR UPDATE
_VERBS = {"DROP", "TRUNCATE", "DELETE", "UPDATE", "ALTER"}
_AFTER_A_CONDITION = {"RETURNING", "ORDER", "LIMIT", "SETTINGS", "END", "SELECT", "INSERT", "COMMIT"}
_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ADMINISTERING = {
    **dict.fromkeys(("SHUTDOWN", "SHUTDOWN IMMEDIATE", "SHUTDOWN ABORT", "SHUTDOWN WITH"), "database.shutdown"),
    **dict.fromkeys(("RESET MASTER", "RESET BINARY", "PURGE BINARY", "PURGE MASTER"), "sql.discard-logs"),
    "REVOKE ALL": "sql.revoke-all",
}
_SHELL_COMMANDS = ("\\!", ".shell", ".system", "system", "!!", ":!!")
_INCLUDING_COMMANDS = ("\\i", "\\ir", "\\include", "\\.", ".read", "source")
_WRITING_COMMANDS = ("\\o", "\\out", ".output", ".once", ".save", ".backup")


def judge(run: Invocation, text: str, dialect: str, scratch: bool = False) -> bool:
    """Record what the SQL would lose, and return whether it changes anything. A `scratch` database holds no data."""
    session = _Session(run, dialect, scratch)
    session.read(marks.without_globs(text))
    return session.changes


class _Session:
    """Follows the statements that one client is given."""

    def __init__(self, run: Invocation, dialect: str, scratch: bool) -> None:
        self.run = run
        self.dialect = dialect
        self.scratch = scratch
        self.changes = False
        self.created: set[str] = set()  # tables that hold only what this script put there
        self.in_stored_code = False  # in the body of a trigger or a procedure, which is defined and not run
        self.depth = 0

    def read(self, text: str) -> None:
        self.depth += 1
        if self.depth > limits.NESTING_DEPTH:
            raise unread.too_deep()
        previous: list[Term] = []
        for statement in sql_tokens.statements(self.run.walker.charged(text.removeprefix("\ufeff")), self.dialect):
            if statement == "\\gexec":  # psql runs what the query before it gives
                self.read(" ".join(term.removeprefix("'") for term in previous[1:] if isinstance(term, str)))
            elif isinstance(statement, str):
                self._client_command(statement)
            elif statement:
                previous = statement
                self._statement(statement)
        self.depth -= 1

    def _client_command(self, line: str) -> None:
        if line.startswith("\\!"):  # psql needs no blank after it
            line = line.replace("!", "! ", 1)
        name, _, argument = line.partition(" ")
        word = argument.strip().strip("'\"")
        self.in_stored_code = False
        if name in (".import", ".restore"):
            self.changes = True
        if name.lower() in _SHELL_COMMANDS:
            self.run.script(argument)
        elif name.lower() in _INCLUDING_COMMANDS:
            self.changes = True
            self.read(file_text(self.run, word))
        elif name in _WRITING_COMMANDS and word.startswith("|"):
            self.run.script(word[1:])
        elif name in _WRITING_COMMANDS and word not in ("", "stdout"):
            self.run.file("overwrite", word)
        elif name == ".restore":
            self._record_loss("database.restore-over", word)
        elif name == ".open":
            self.scratch = False

    def _statement(self, terms: list[Term]) -> None:
        words = [keyword(term) for term in terms]
        if words[0] == "EXPLAIN":
            if _is_analyzed(terms):
                self._scan(terms[1:])
            return
        if words[0] not in _READING:
            self.changes = True
        if words[0] == "ATTACH":
            self.scratch = False
        if self.in_stored_code:
            self.in_stored_code = words[0] != "END" or words[1:2] in (["IF"], ["LOOP"], ["WHILE"])
        elif _creates_stored_code(words):
            self.in_stored_code = "BEGIN" in words and words[-1] != "END"
        elif rule_id := _ADMINISTERING.get(" ".join(words[:2])):
            self._record_loss(rule_id, " ".join(words[:2]))
        elif words[0] in _MAY_ACT:
            if words[0] == "CREATE" and "TABLE" in words[1:3] and "EXISTS" not in words[:6]:
                self.created.add(_object_name(terms[words.index("TABLE") :]).upper())
            self._scan(terms)

    def _scan(self, terms: list[Term]) -> None:
        """Judge each verb among the terms: in T-SQL statements need no `;`, and they may stand inside `WITH`."""
        words = [keyword(term) for term in terms]
        starts = [at for at, word in enumerate(words) if word in _VERBS and _starts_statement(words, at)]
        altered = ""
        for start, end in zip(starts, [*starts[1:], len(terms)], strict=False):
            if words[start] == "ALTER":
                altered = altered or _object_name(terms[start + 2 : end])
            else:
                self._judge_verb(words[start], terms[start + 1 : end], altered)
        for previous, term in zip(["", *words], terms, strict=False):
            if previous in ("DO", "EXEC", "EXECUTE", "IMMEDIATE", "PLPGSQL", "PROGRAM", "XP_CMDSHELL"):
                self._run_text(previous, term[0] if isinstance(term, list) and term else term)
            if isinstance(term, list):
                self._scan(term)

    def _run_text(self, verb: str, term: Term) -> None:
        """Follow a string that the statement runs, as a shell command or as more SQL."""
        if not (isinstance(term, str) and term.startswith("'")):
            return
        if verb in ("PROGRAM", "XP_CMDSHELL"):
            self.run.script(term[1:])
        else:
            self.read(term[1:])

    def _judge_verb(self, verb: str, rest: list[Term], altered: str) -> None:
        """Judge a verb and what follows it. `altered` is the table, if they are a clause of ALTER TABLE."""
        words = [keyword(term) for term in rest]
        self.changes = True
        if verb == "DROP":
            self._drop(words, rest, altered)
        elif verb == "TRUNCATE":
            self._record_loss("sql.truncate", altered or _object_name(rest), several="," in words)
        elif verb == "DELETE" and words and _takes_every_row(words, rest):
            self._record_loss("sql.delete-all", altered or _object_name(rest))
        elif verb == "UPDATE" and ("SET" in words[1:] or altered) and _takes_every_row(words, rest):
            self._record_loss("sql.update-all", altered or _object_name(rest))

    def _drop(self, words: list[str], rest: list[Term], altered: str) -> None:
        kind = words[0] if words else ""
        if kind == "TABLE":
            self._record_loss("sql.drop", _object_name(rest), several="," in words)
        elif kind in _HOLDING_DATA or not marks.is_known(kind):
            self._record_loss("sql.drop", f"{kind.lower()} {_object_name(rest[1:])}".strip())
        elif kind in _OTHER_OBJECTS:
            self._record_loss("sql.drop-object", f"{kind.lower()} {_object_name(rest[1:])}".strip())
        elif altered and kind not in _COLUMN_TRAITS and altered.upper() not in self.created:
            self._record_loss("sql.drop-column", f"{altered}.{_object_name(rest)}")

    def _record_loss(self, rule_id: str, target: str, several: bool = False) -> None:
        if not self.scratch and (several or target.upper() not in self.created):
            self.run.emit(rule_id, target)


def file_text(run: Invocation, word: str) -> str:
    """Record that a file is read, and return the SQL in it as far as that can be known."""
    run.file("read", word)
    return stream_text(run, run.contents(word))


def stream_text(run: Invocation, stream: Stream) -> str:
    """Return the SQL that a file or a pipe holds, as far as it can be known."""
    text = text_of(run, stream)
    if text is None:
        # A large dump drops what it replaces near its top. A statement that is cut short would mislead.
        text = first_part(run, stream).rpartition(";\n")[0]
    if text and stream.text is None and (key := "sql " + " ".join(stream.paths)) not in run.walker.active:
        run.walker.active.add(key)  # the work limit is raised for a file's first reading only
        run.walker.work_left += 2 * len(text)
    return text or stream.sample


def _is_analyzed(explain: list[Term]) -> bool:
    """Return whether an EXPLAIN statement has the option that runs what it explains, in order to time it."""
    if len(explain) < 2:
        return False
    options = explain[1] if isinstance(explain[1], list) else [explain[1]]
    return any(keyword(option) in ("ANALYZE", "ANALYSE") for option in options)


def _creates_stored_code(words: list[str]) -> bool:
    before_table = takewhile(lambda word: word != "TABLE", words[:8])
    return words[0] == "CREATE" and not _STORED_CODE.isdisjoint(before_table)


def _starts_statement(words: list[str], position: int) -> bool:
    """Return whether the verb at this position starts a statement, and is no function, column or clause."""
    previous = words[position - 1] if position else ""
    following = words[position + 1 : position + 3]
    if words[position] in ("DROP", "ALTER"):
        return True
    if words[position] == "TRUNCATE":
        return bool(following) and following[0] not in ("(", ",", "FROM") and previous not in _BEFORE_A_CLAUSE
    is_plain_delete = words[position] != "DELETE" or not position or "FROM" in following or "WHERE" in following
    return is_plain_delete and following[:1] != ["SET"] and (previous not in _BEFORE_A_CLAUSE or "FROM" in following)


def _object_name(terms: list[Term]) -> str:
    return next((term for term in terms if isinstance(term, str) and term.upper() not in _FILLERS and term != "|"), "")


def _takes_every_row(words: list[str], terms: list[Term]) -> bool:
    if "WHERE" not in words:
        # An unknown word at the end may be the condition, unless it stands where a value or a table must.
        may_end_in_condition = len(words) > 2 and not marks.is_known(words[-1]) and words[-2] not in ("=", "FROM")
        return not may_end_in_condition
    start = words.index("WHERE") + 1
    end = next((at for at in range(start, len(words)) if words[at] in _AFTER_A_CONDITION), len(words))
    return _always_true(terms[start:end])


def _always_true(terms: list[Term]) -> bool:
    return any(all(map(_is_true, _split(alternative, "AND"))) for alternative in _split(terms, "OR"))


def _split(terms: list[Term], separator: str) -> list[list[Term]]:
    pieces: list[list[Term]] = [[]]
    for term in terms:
        if keyword(term) == separator:
            pieces.append([])
        else:
            pieces[-1].append(term)
    return pieces


def _is_true(terms: list[Term]) -> bool:
    match [term if isinstance(term, list) or term[0] == "'" else term.upper() for term in terms]:
        case [list() as inner]:
            return _always_true(inner)
        case ["TRUE"] | ["NOT", "FALSE" | "0"] | [_, "LIKE" | "ILIKE", "'%"] | ["NULL", "IS", "NULL"]:
            return True
        case [str() as number]:
            return number.isdecimal() and bool(number.strip("0"))
        case [str() as left, str() as comparison, str() as right] if comparison in _COMPARISONS:
            if left.isdecimal() and right.isdecimal():
                return bool(_COMPARISONS[comparison](float(left), float(right)))
            return left == right and comparison in ("=", "<=", ">=")
    return False
