"""Proves that SQL only reads. A statement, function or client command that is not listed here ends the proof."""

from shellhook.effects.languages import sql_tokens
from shellhook.effects.languages.sql_tokens import Term
from shellhook.syntax import marks


def _keyword_set(written: str) -> frozenset[str]:
    return frozenset(written.upper().split())


_QUERY_STARTS = _keyword_set("select with values show describe desc explain")
_CHANGING_WORDS = _keyword_set(
    "insert update delete merge into create drop alter truncate call execute copy lock for next nextval :"
)
# What may stand before a parenthesis: keywords, types, and functions that only compute.
_BEFORE_BRACKETS = _keyword_set(
    """select from join where and or not in on as by using exists values over filter when then else case having union
    all any some except intersect distinct between like is limit offset group with explain varchar char decimal numeric
    count sum total avg min max abs round ceil floor coalesce ifnull nullif if iif cast greatest least typeof length
    char_length octet_length lower upper trim ltrim rtrim substr substring replace instr position left right concat
    concat_ws split_part printf format hex quote glob group_concat string_agg array_agg date time datetime julianday
    strftime unixepoch now date_trunc date_format to_char to_timestamp extract age row_number rank dense_rank lag lead
    json json_extract json_each json_tree json_type json_valid json_array_length json_object json_array json_agg
    json_group_array json_group_object jsonb_pretty version database current_database pg_size_pretty pg_database_size
    pg_relation_size pg_total_relation_size pragma_table_info"""
)
_PRAGMAS_OF_A_NAME = _keyword_set(
    "table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list"
)
_PRAGMAS = _PRAGMAS_OF_A_NAME | _keyword_set(
    "database_list integrity_check quick_check foreign_key_check journal_mode user_version page_count page_size"
)
# Servers differ on where these end a string or a comment.
_READ_DIFFERENTLY = ("\\'", '\\"', "/*", "\r")
_CLIENT_COMMANDS = frozenset({
    ".tables", ".schema", ".fullschema", ".indexes", ".indices", ".databases", ".dump", ".headers", ".header", ".mode",
    ".width", ".print", ".timer", ".quit", ".exit",
    "\\l", "\\x", "\\q", "\\conninfo", "\\G", "\\d", "\\dt", "\\di", "\\dv", "\\dn", "\\df", "\\du", "\\ds", "\\dx",
})  # fmt: skip


def only_reads(text: str, dialect: str) -> bool:
    """Return whether the SQL is proven to change nothing."""
    text = marks.without_globs(text)
    ambiguous = (*_READ_DIFFERENTLY, "`", "$") if dialect == "standard" else _READ_DIFFERENTLY
    if not marks.is_known(text) or any(each in text for each in ambiguous):
        return False
    return all(map(_is_query, sql_tokens.statements(text, dialect)))


def _is_query(statement: list[Term] | str) -> bool:
    if isinstance(statement, str):
        return statement.split()[0].rstrip("+") in _CLIENT_COMMANDS
    words = [sql_tokens.keyword(term) for term in statement]
    match words:
        case []:
            return True
        case ["PRAGMA", name]:
            return name in _PRAGMAS
        case ["PRAGMA", name, "("]:
            return name in _PRAGMAS_OF_A_NAME
        case ["SHOW", "CREATE", *rest]:
            return "(" not in rest
    return words[0] in _QUERY_STARTS and _only_computes(statement)


def _only_computes(terms: list[Term]) -> bool:
    previous = ""
    for position, term in enumerate(terms):
        if isinstance(term, list):
            if (_is_name(previous) and previous not in _BEFORE_BRACKETS) or not _only_computes(term):
                return False
        elif term.upper() in _CHANGING_WORDS:
            is_cast = term == ":" and ":" in (previous, *terms[position + 1 : position + 2])  # as in `a::text`
            if not is_cast:
                return False
        previous = term.upper() if isinstance(term, str) else ")"
    return True


def _is_name(word: str) -> bool:
    """Return whether a parenthesis after this word would make it a call of a function."""
    return not word.startswith("'") and (word[-1:].isalnum() or word.endswith(('"', "`", "]", "_", "$")))
