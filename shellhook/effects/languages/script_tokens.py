"""Splits a script into names, strings and bracketed groups, so that code is told from what it merely mentions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from shellhook.core import limits
from shellhook.effects.languages import unread

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_HASH_COMMENT = r"#[^\n]*+"
_SLASH_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_COMMENTS = {
    "js": _SLASH_COMMENT + r"|\A#![^\n]*+",
    "perl": _HASH_COMMENT + r"|(?<![^\n])(?:=[a-z](?s:.*?)(?:\n=cut|\Z)|__(?:END|DATA)__(?s:.*+))",
    "ruby": _HASH_COMMENT + r"|(?<![^\n])(?:=begin(?s:.*?)(?:\n=end|\Z)|__END__(?s:.*+))",
    "php": rf"{_HASH_COMMENT}|{_SLASH_COMMENT}|<\?php|\\(?=\w)",
    **dict.fromkeys(("lua", "applescript"), r"--[^\n]*+"),
}
_NAMES = {
    "js": r"[\w$]++",
    "perl": r"\$#?\w++|@\w++|\$[^\w\s{$(]|\w++",
    "ruby": r"[$@]\w++|\$[^\w\s]|\w++(?:[?!](?!=))?",
    "php": r"\$?\w++",
}
# What starts code inside a string that interpolates.
_INTERPOLATIONS = {"js": r"\$\{", "ruby": r"#\{", "perl": r"[$@]\{|\$\w++", "php": r"\{(?=\$)|\$\w++"}
_QUOTING_OPERATORS = {
    "perl": r"(q[qwxr]?|m|s|tr|y)(?:\s*+(?=[({\[/'\"])|(?=[^\w\s,;)}=]))",
    "ruby": r"%([qQwWxrsiI]?)(?=[^\w\s=])",
    "python": r"([rRbBuUfF]{1,2})(?=['\"])",
}
_QUOTED_KINDS = {"qw": "words", "w": "words", "W": "words", "qx": "command", "x": "command"}
_HEREDOC = r"""<<(?:<\s*|[~-])?(?:(['"])(\w++)\1|([A-Z_]\w*+))"""
_PATTERN = r"/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n])*+/[a-z]*+"
_PERL_GLOB = r"<([^<>\s;]*+)>"
_SUBSCRIPT = r"[{\[]'?(\w++)'?[}\]]"
_FLAGS = r"[a-z]*+"
# After one of these words, `/`, `<` and `%` start a value and are no operators.
_BEFORE_A_VALUE = frozenset({
    "if", "unless", "while", "until", "and", "or", "not", "return", "split", "grep", "map", "when", "for", "foreach",
    "print", "puts", "say", "unlink", "system", "exec", "rm_rf", "rm_r", "rm", "execute",
})  # fmt: skip
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_LONGEST_PATTERN = 400
_NOTHING = "(?!)"  # a pattern that never matches


@dataclass(eq=False)
class ScriptToken:
    """A token, or a bracketed group of them."""

    kind: str  # name, operator, pattern, string, words, command, glob, text, or the bracket that opens a group
    text: str = ""
    parts: Sequence[ScriptToken] = ()  # a group's tokens; or a string's pieces of text and groups of interpolated code
    position: int = 0  # in the script


def tokenize(code: str, language: str) -> list[ScriptToken]:
    return _Lexer(code, language).group("")


class _Lexer:
    def __init__(self, code: str, language: str, depth: int = 0) -> None:
        self.code = code
        self.language = language
        self.depth = depth
        self.position = 0
        self.after_heredocs = 0  # where the next line of code starts
        self.blanks = re.compile(rf"(?:[ \t\r]++|\\\n|{_COMMENTS.get(language, _HASH_COMMENT)})*+")
        self.quoting_operator = re.compile(_QUOTING_OPERATORS.get(language, _NOTHING))
        self.plain = re.compile(
            rf"({_NAMES.get(language, _NAMES['php'])})|->|<-|::|=>|\?\.|&\.|\.\.\.?|[=!<>+.]=++|=~|&&|\|\||(?s:.)"
        )

    def group(self, closer: str) -> list[ScriptToken]:
        """Read tokens up to the closing bracket, or to the end of the code."""
        self.depth += 1
        if self.depth > limits.NESTING_DEPTH:
            raise unread.too_deep()
        tokens: list[ScriptToken] = []
        while self._match(self.blanks) and self.position < len(self.code):
            if self.code[self.position] == closer:
                self.position += 1
                break
            start = self.position
            tokens.append(self._token(tokens[-1] if tokens else ScriptToken("operator")))
            tokens[-1].position = start
        self.depth -= 1
        return tokens

    def _match(self, pattern: re.Pattern[str], longest: int = limits.PAYLOAD_BYTES) -> re.Match[str] | None:
        """Match at the current position, and move past the match."""
        found = pattern.match(self.code, self.position, self.position + longest)
        if found:
            self.position = found.end()
        return found

    def _token(self, previous: ScriptToken) -> ScriptToken:
        char = self.code[self.position]
        expects_value = previous.kind == "operator" or previous.text in _BEFORE_A_VALUE
        if char in "([{":
            self.position += 1
            return ScriptToken(char, "", self.group(_CLOSERS[char]))
        if char in "'\"`":
            interpolates = char == "`" or (char == '"' and self.language != "js")
            return self._quoted("command" if char == "`" and self.language != "js" else "string", interpolates)
        may_quote = previous.text not in ("->", "-", "%") and (expects_value or char != "%")
        if may_quote and (found := self._match(self.quoting_operator)):
            return self._quoted_by(found[1])
        if (expects_value or self.language == "php") and (token := self._special_value(char)):
            return token
        found = self._match(self.plain)
        assert found
        if char == "\n":
            self.position = max(self.position, self.after_heredocs)
        return ScriptToken("name" if found[1] else "operator", found[0])

    def _special_value(self, char: str) -> ScriptToken | None:
        """Read a /pattern/, a here-document or Perl's `<…>`, if one starts here."""
        if char == "/" and self.language in ("js", "perl", "ruby"):
            return ScriptToken("pattern") if self._match(re.compile(_PATTERN), _LONGEST_PATTERN) else None
        if char != "<":
            return None
        if self.language in ("perl", "ruby", "php") and (found := self._match(re.compile(_HEREDOC))):
            return self._heredoc(found[2] or found[3])
        if self.language == "perl" and (found := self._match(re.compile(_PERL_GLOB), _LONGEST_PATTERN)):
            is_handle = not found[1] or found[1].lstrip("$").isidentifier()
            return (
                ScriptToken("name", found[1] or "STDIN")
                if is_handle
                else ScriptToken("glob", "", [ScriptToken("text", found[1])])
            )
        return None

    def _heredoc(self, delimiter: str) -> ScriptToken:
        code = self.code
        start = self.after_heredocs if self.after_heredocs > self.position else self._next_line(self.position)
        end = start
        while end < len(code) and code[end : (after := self._next_line(end))].strip().rstrip(");") != delimiter:
            end = after
        self.after_heredocs = self._next_line(end)
        return ScriptToken("string", "", [ScriptToken("text", code[start:end])])

    def _next_line(self, position: int) -> int:
        return self.code.find("\n", position) + 1 or len(self.code)

    def _quoted_by(self, operator: str) -> ScriptToken:
        """Read what follows a quoting operator, such as Perl's `qw` or `s`, Ruby's `%w`, or Python's `r`."""
        opener = self.code[self.position]
        if self.language == "python" or operator not in ("m", "qr", "r", "s", "tr", "y"):
            return self._quoted(_QUOTED_KINDS.get(operator, "string"), operator in ("qq", "qx", "Q", "W", "x", ""))
        self._quoted("pattern", False)
        if self.language != "perl" or operator in ("m", "qr"):
            return ScriptToken("pattern")
        if opener in _CLOSERS:
            self._match(self.blanks)
        else:
            self.position -= 1  # in `s/a/b/`, the pattern's closer opens the replacement
        replacement = self._quoted("pattern", False).parts if self.position < len(self.code) else []
        flags = self._match(re.compile(_FLAGS))
        if operator == "s" and flags and "e" in flags[0]:  # the replacement is code
            code = "".join(piece.text for piece in replacement)
            return ScriptToken("{", "", _Lexer(code, self.language, self.depth).group(""))
        return ScriptToken("pattern")

    def _quoted(self, kind: str, interpolates: bool) -> ScriptToken:
        code = self.code
        opener = code[self.position]
        if self.language == "python" and code.startswith(opener * 3, self.position):
            opener *= 3
        closer = _CLOSERS.get(opener, opener)
        starts_code = _INTERPOLATIONS.get(self.language, _NOTHING) if interpolates else _NOTHING
        stops = re.compile(rf"{re.escape(closer)}|{re.escape(opener)}|\\(?s:.)|{starts_code}")
        self.position += len(opener)
        parts = []
        unclosed = 1
        while found := stops.search(code, self.position):
            parts.append(ScriptToken("text", code[self.position : found.start()]))
            self.position = found.end()
            stop = found[0]
            if stop == closer:
                unclosed -= 1
            elif stop == opener:
                unclosed += 1
            if not unclosed:
                return ScriptToken(kind, "", parts)
            parts.append(ScriptToken("text", stop) if stop in (opener, closer) else self._inside_string(stop))
        parts.append(ScriptToken("text", code[self.position :]))
        self.position = len(code)
        return ScriptToken(kind, "", parts)

    def _inside_string(self, stop: str) -> ScriptToken:
        """Read the escape, the interpolated code or the variable that `stop` begins."""
        if stop[0] == "\\":
            return ScriptToken("text", _ESCAPES.get(stop[1], stop[1]))
        if stop[-1] == "{":
            return ScriptToken("(", "", self.group("}"))
        tokens = [ScriptToken("name", stop)]
        if subscript := self._match(re.compile(_SUBSCRIPT)):
            tokens.append(ScriptToken("[", "", [ScriptToken("string", "", [ScriptToken("text", subscript[1])])]))
        return ScriptToken("(", "", tokens)
