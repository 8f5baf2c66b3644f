"""Finds the SQL statements that lose data."""

from __future__ import annotations

import operator

from shellhook.core import limits
from shellhook.effects.invocation import Invocation
from shellhook.effects.languages import sql_tokens, unread
from shellhook.effects.languages.sql_tokens import Term
from shellhook.effects.state import Stream
from shellhook.effects.texts import start_of, text_of
from shellhook.syntax import marks

_READING = {"", "SELECT", "SHOW", "DESCRIBE", "DESC", "EXPLAIN", "PRAGMA", "VALUES", "WITH", "FROM", "SUMMARIZE"}
# After any other first word (GRANT, SHOW, HELP…), DELETE and DROP are only names.
_MAY_ACT = {"DROP", "TRUNCATE", "DELETE", "UPDATE", "ALTER", "WITH", "SELECT", "INSERT", "USE", "SET", "DECLARE"}
_MAY_ACT |= {"BEGIN", "IF", "ELSE", "FOR", "WHILE", "LOOP", "PRINT", "COPY", "DO", "EXEC", "EXECUTE", "CREATE"}
_STORED_CODE = {"TRIGGER", "PROCEDURE", "PROC", "FUNCTION", "RULE", "POLICY", "EVENT", "TASK", "PUBLICATION"}
_HOLDING_DATA = {"TABLE", "DATABASE", "SCHEMA", "KEYSPACE", "TABLESPACE", "OWNED", "COLUMNFAMILY", "MEASUREMENT"}
_HOLDING_DATA |= {"SERIES", "CATALOG", "PARTITION", "PART"}
_OTHER_OBJECTS = _STORED_CODE | {"INDEX", "VIEW", "MATERIALIZED", "SEQUENCE", "TYPE", "DOMAIN", "EXTENSION", "USER"}
_OTHER_OBJECTS |= {"ROLE", "LOGIN", "SUBSCRIPTION", "DICTIONARY", "CONSTRAINT", "PRIMARY", "FOREIGN", "KEY", "CHECK"}
_OTHER_OBJECTS |= {"WAREHOUSE", "STAGE", "SERVER", "RETENTION"}
_COLUMN_TRAITS = {"DEFAULT", "NOT", "IDENTITY", "EXPRESSION"}
_FILLERS = {"IF", "NOT", "EXISTS", "TABLE", "FROM", "ONLY", "COLUMN", "IGNORE", "LOW_PRIORITY", "QUICK", "BY", "TOP"}
_BEFORE_A_CLAUSE = {"ON", "FOR", "KEY", "DO", "AFTER", "BEFORE", "OF", "AS", ","}  # ON DELETE CASCADE, FOR UPDATE
_VERBS = {"DROP", "TRUNCATE", "DELETE", "UPDATE", "ALTER"}
_AFTER_A_CONDITION = {"RETURNING", "ORDER", "LIMIT", "SETTINGS", "END", "SELECT", "INSERT", "COMMIT"}
_COMPARISONS = {"=": operator.eq, "<>": operator.ne, "!=": operator.ne, "<": operator.lt, ">": operator.gt}
_COMPARISONS |= {"<=": operator.le, ">=": operator.ge}
_ADMINISTERING = {
    **dict.fromkeys(("SHUTDOWN", "SHUTDOWN IMMEDIATE", "SHUTDOWN ABORT", "SHUTDOWN WITH"), "database.shutdown"),
    **dict.fromkeys(("RESET MASTER", "RESET BINARY", "PURGE BINARY", "PURGE MASTER"), "sql.discard-logs"),
    "REVOKE ALL": "sql.revoke-all",
}
_SHELL_COMMANDS = ("\\!", ".shell", ".system", "system", "!!", ":!!")
_INCLUDING_COMMANDS = ("\\i", "\\ir", "\\include", "\\.", ".read", "source")
_WRITING_COMMANDS = ("\\o", "\\out", ".output", ".once", ".save", ".backup")


def judge(run: Invocation, text: str, dialect: str, scratch: bool = False) -> bool:
    """Record what the SQL would lose, and say whether it changes anything. A `scratch` database holds nothing."""
    session = _Session(run, dialect, scratch)
    session.read(marks.without_globs(text))
    return session.changes


def _word(term: Term) -> str:
    return term.upper() if isinstance(term, str) else "("


class _Session:
    def __init__(self, run: Invocation, dialect: str, scratch: bool) -> None:
        self.run = run
        self.dialect = dialect
        self.scratch = scratch
        self.changes = False
        self.created: set[str] = set()  # tables that hold only what this script put there
        self.in_stored_code = False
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
        name, _, argument = line.replace("!", "! ", line.startswith("\\!")).partition(" ")
        word = argument.strip().strip("'\"")
        self.in_stored_code = False
        self.changes |= name in (".import", ".restore")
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
            self._lose("database.restore-over", word)
        self.scratch &= name != ".open"

    def _statement(self, terms: list[Term]) -> None:
        words = [_word(term) for term in terms]
        if words[0] == "EXPLAIN":
            options = [_word(each) for term in terms[1:2] for each in (term if isinstance(term, list) else [term])]
            if "ANALYZE" in options or "ANALYSE" in options:  # it runs the statement to time it
                self._scan(terms[1:])
            return
        self.changes |= words[0] not in _READING
        self.scratch &= words[0] != "ATTACH"
        if self.in_stored_code:
            self.in_stored_code = words[0] != "END" or words[1:2] in (["IF"], ["LOOP"], ["WHILE"])
        elif words[0] == "CREATE" and _STORED_CODE & set(words[: [*words, "TABLE"].index("TABLE")][:8]):
            self.in_stored_code = "BEGIN" in words and words[-1] != "END"
        elif rule_id := _ADMINISTERING.get(" ".join(words[:2])):
            self._lose(rule_id, " ".join(words[:2]))
        elif words[0] in _MAY_ACT:
            if words[0] == "CREATE" and "TABLE" in words[1:3] and "EXISTS" not in words[:6]:
                self.created.add(_name(terms[words.index("TABLE") :]).upper())
            self._scan(terms)

    def _scan(self, terms: list[Term]) -> None:
        """Statements need no `;` in T-SQL and may stand inside `WITH`, so any verb can start one."""
        words = [_word(term) for term in terms]
        starts = [at for at, word in enumerate(words) if word in _VERBS and _starts_statement(words, at)]
        altered = ""
        for start, end in zip(starts, [*starts[1:], len(terms)], strict=False):
            if words[start] == "ALTER":
                altered = altered or _name(terms[start + 2 : end])
            else:
                self._act(words[start], terms[start + 1 : end], altered)
        for previous, term in zip(["", *words], terms, strict=False):
            if previous in ("DO", "EXEC", "EXECUTE", "IMMEDIATE", "PLPGSQL", "PROGRAM", "XP_CMDSHELL"):
                self._run_text(previous, term[0] if isinstance(term, list) and term else term)
            if isinstance(term, list):
                self._scan(term)

    def _run_text(self, keyword: str, term: Term) -> None:
        if not (isinstance(term, str) and term.startswith("'")):
            return
        if keyword in ("PROGRAM", "XP_CMDSHELL"):
            self.run.script(term[1:])
        else:
            self.read(term[1:])

    def _act(self, verb: str, rest: list[Term], altered: str) -> None:
        words = [_word(term) for term in rest]
        self.changes = True
        if verb == "DROP":
            self._drop(words, rest, altered)
        elif verb == "TRUNCATE":
            self._lose("sql.truncate", altered or _name(rest), several="," in words)
        elif verb == "DELETE" and words and _takes_every_row(words, rest):
            self._lose("sql.delete-all", altered or _name(rest))
        elif verb == "UPDATE" and ("SET" in words[1:] or altered) and _takes_every_row(words, rest):
            self._lose("sql.update-all", altered or _name(rest))

    def _drop(self, words: list[str], rest: list[Term], altered: str) -> None:
        kind = words[0] if words else ""
        if kind == "TABLE":
            self._lose("sql.drop", _name(rest), several="," in words)
        elif kind in _HOLDING_DATA or not marks.is_known(kind):
            self._lose("sql.drop", f"{kind.lower()} {_name(rest[1:])}".strip())
        elif kind in _OTHER_OBJECTS:
            self._lose("sql.drop-object", f"{kind.lower()} {_name(rest[1:])}".strip())
        elif altered and kind not in _COLUMN_TRAITS and altered.upper() not in self.created:
            self._lose("sql.drop-column", f"{altered}.{_name(rest)}")

    def _lose(self, rule_id: str, target: str, several: bool = False) -> None:
        if not self.scratch and (several or target.upper() not in self.created):
            self.run.emit(rule_id, target)


def file_text(run: Invocation, word: str) -> str:
    run.file("read", word)
    return stream_text(run, run.contents(word))


def stream_text(run: Invocation, stream: Stream) -> str:
    """The SQL that a file or a pipe holds, as far as it can be known."""
    text = text_of(run, stream)
    if text is None:  # a dump drops what it replaces near its top; a statement that is cut short would mislead
        text = start_of(run, stream).rpartition(";\n")[0]
    if text and stream.text is None and (key := "sql " + " ".join(stream.paths)) not in run.walker.active:
        run.walker.active.add(key)  # only its first reading earns the work that it takes
        run.walker.work_left += 2 * len(text)
    return text or stream.sample


def _starts_statement(words: list[str], position: int) -> bool:
    previous, following = words[position - 1] if position else "", words[position + 1 : position + 3]
    if words[position] in ("DROP", "ALTER"):
        return True
    if words[position] == "TRUNCATE":
        return bool(following) and following[0] not in ("(", ",", "FROM") and previous not in _BEFORE_A_CLAUSE
    is_plain_delete = words[position] != "DELETE" or not position or "FROM" in following or "WHERE" in following
    return is_plain_delete and following[:1] != ["SET"] and (previous not in _BEFORE_A_CLAUSE or "FROM" in following)


def _name(terms: list[Term]) -> str:
    return next((term for term in terms if isinstance(term, str) and term.upper() not in _FILLERS and term != "|"), "")


def _takes_every_row(words: list[str], terms: list[Term]) -> bool:
    if "WHERE" not in words:
        return marks.is_known("".join(words[2:][-1:])) or words[-2] in ("=", "FROM")  # `… $condition` may be one
    start = words.index("WHERE") + 1
    end = next((at for at in range(start, len(words)) if words[at] in _AFTER_A_CONDITION), len(words))
    return _always_true(terms[start:end])


def _always_true(terms: list[Term]) -> bool:
    return any(all(map(_is_true, _split(alternative, "AND"))) for alternative in _split(terms, "OR"))


def _split(terms: list[Term], separator: str) -> list[list[Term]]:
    pieces: list[list[Term]] = [[]]
    for term in terms:
        if _word(term) == separator:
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
