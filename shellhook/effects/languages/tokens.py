"""Splits a script into names, strings and bracketed groups, so that code is told from what it merely mentions."""

from __future__ import annotations

import re

from shellhook.core import limits
from shellhook.effects.languages import unread

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_HASH_COMMENT, _SLASH_COMMENT = r"#[^\n]*+", r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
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
    "perl": re.compile(r"(q[qwxr]?|m|s|tr|y)(?:\s*+(?=[({\[/'\"])|(?=[^\w\s,;)}=]))"),
    "ruby": re.compile(r"%([qQwWxrsiI]?)(?=[^\w\s=])"),
    "python": re.compile(r"([rRbBuUfF]{1,2})(?=['\"])"),
}
_QUOTED_KINDS = {"qw": "words", "w": "words", "W": "words", "qx": "command", "x": "command"}
_HEREDOC = re.compile(r"""<<(?:<\s*|[~-])?(?:(['"])(\w++)\1|([A-Z_]\w*+))""")
_PATTERN = re.compile(r"/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n])*+/[a-z]*+")
_PERL_GLOB = re.compile(r"<([^<>\s;]*+)>")
_SUBSCRIPT = re.compile(r"[{\[]'?(\w++)'?[}\]]")
_FLAGS = re.compile(r"[a-z]*+")
_BEFORE_A_VALUE = frozenset(
    {"if", "unless", "while", "until", "and", "or", "not", "return", "split", "grep", "map", "when", "for", "foreach"}
    | {"print", "puts", "say", "unlink", "system", "exec", "rm_rf", "rm_r", "rm", "execute"}
)
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_LONGEST_PATTERN = 400


class Token:
    """`kind` is name, operator, pattern, string, words, command, glob, or the bracket that opens a group.

    A group's `parts` are its tokens. Those of a string are its pieces of `text` and its groups of code.
    """

    __slots__ = ("kind", "parts", "position", "text")

    def __init__(self, kind: str, text: str = "", parts: list[Token] | None = None) -> None:
        self.kind = kind
        self.text = text
        self.parts = parts or []
        self.position = 0


def read(code: str, language: str) -> list[Token]:
    return _Lexer(code, language).group("")


class _Lexer:
    def __init__(self, code: str, language: str, depth: int = 0) -> None:
        self.code = code
        self.language = language
        self.depth = depth
        self.position = 0
        self.after_heredocs = 0  # where the next line of code starts
        self.blanks = re.compile(rf"(?:[ \t\r]++|\\\n|{_COMMENTS.get(language, _HASH_COMMENT)})*+")
        self.plain = re.compile(
            rf"({_NAMES.get(language, _NAMES['php'])})|->|<-|::|=>|\?\.|&\.|\.\.\.?|[=!<>+.]=++|=~|&&|\|\||(?s:.)"
        )

    def group(self, closer: str) -> list[Token]:
        self.depth += 1
        if self.depth > limits.NESTING_DEPTH:
            raise unread.too_deep()
        tokens: list[Token] = []
        while self._match(self.blanks) and self.position < len(self.code):
            if self.code[self.position] == closer:
                self.position += 1
                break
            start = self.position
            tokens.append(self._token(tokens[-1] if tokens else Token("operator")))
            tokens[-1].position = start
        self.depth -= 1
        return tokens

    def _match(self, pattern: re.Pattern[str] | None, longest: int = limits.PAYLOAD_BYTES) -> re.Match[str] | None:
        found = pattern.match(self.code, self.position, self.position + longest) if pattern else None
        if found:
            self.position = found.end()
        return found

    def _token(self, previous: Token) -> Token:
        char = self.code[self.position]
        expects_value = previous.kind == "operator" or previous.text in _BEFORE_A_VALUE
        if char in "([{":
            self.position += 1
            return Token(char, "", self.group(_CLOSERS[char]))
        if char in "'\"`":
            interpolates = char == "`" or (char == '"' and self.language != "js")
            return self._quoted("command" if char == "`" and self.language != "js" else "string", interpolates)
        may_quote = previous.text not in ("->", "-", "%") and (expects_value or char != "%")
        if may_quote and (found := self._match(_QUOTING_OPERATORS.get(self.language))):
            return self._quoted_by(found[1])
        if (expects_value or self.language == "php") and (token := self._special_value(char)):
            return token
        found = self._match(self.plain)
        assert found
        if char == "\n":
            self.position = max(self.position, self.after_heredocs)
        return Token("name" if found[1] else "operator", found[0])

    def _special_value(self, char: str) -> Token | None:
        if char == "/" and self.language in ("js", "perl", "ruby") and self._match(_PATTERN, _LONGEST_PATTERN):
            return Token("pattern")
        if char == "<" and self.language in ("perl", "ruby", "php") and (found := self._match(_HEREDOC)):
            return self._heredoc(found[2] or found[3])
        if char == "<" and self.language == "perl" and (found := self._match(_PERL_GLOB, _LONGEST_PATTERN)):
            is_handle = not found[1] or found[1].lstrip("$").isidentifier()
            return Token("name", found[1] or "STDIN") if is_handle else Token("glob", "", [Token("text", found[1])])
        return None

    def _heredoc(self, delimiter: str) -> Token:
        code = self.code
        start = self.after_heredocs if self.after_heredocs > self.position else self._next_line(self.position)
        end = start
        while end < len(code) and code[end : (after := self._next_line(end))].strip().rstrip(");") != delimiter:
            end = after
        self.after_heredocs = self._next_line(end)
        return Token("string", "", [Token("text", code[start:end])])

    def _next_line(self, position: int) -> int:
        return self.code.find("\n", position) + 1 or len(self.code)

    def _quoted_by(self, operator: str) -> Token:
        opener = self.code[self.position]
        if self.language == "python" or operator not in ("m", "qr", "r", "s", "tr", "y"):
            return self._quoted(_QUOTED_KINDS.get(operator, "string"), operator in ("qq", "qx", "Q", "W", "x", ""))
        self._quoted("pattern", False)
        if self.language != "perl" or operator in ("m", "qr"):
            return Token("pattern")
        if opener in _CLOSERS:
            self._match(self.blanks)
        else:
            self.position -= 1
        replacement = self._quoted("pattern", False).parts if self.position < len(self.code) else []
        flags = self._match(_FLAGS)
        if operator == "s" and flags and "e" in flags[0]:
            code = "".join(piece.text for piece in replacement)
            return Token("{", "", _Lexer(code, self.language, self.depth).group(""))
        return Token("pattern")

    def _quoted(self, kind: str, interpolates: bool) -> Token:
        code, opener = self.code, self.code[self.position]
        if self.language == "python" and code.startswith(opener * 3, self.position):
            opener *= 3
        closer = _CLOSERS.get(opener, opener)
        starts_code = _INTERPOLATIONS.get(self.language, "(?!)") if interpolates else "(?!)"
        stops = re.compile(rf"{re.escape(closer)}|{re.escape(opener)}|\\(?s:.)|{starts_code}")
        self.position += len(opener)
        parts, unclosed = [], 1
        while found := stops.search(code, self.position):
            parts.append(Token("text", code[self.position : found.start()]))
            self.position, stop = found.end(), found[0]
            unclosed += -1 if stop == closer else stop == opener
            if not unclosed:
                return Token(kind, "", parts)
            parts.append(Token("text", stop) if stop in (opener, closer) else self._inside_string(stop))
        parts.append(Token("text", code[self.position :]))
        self.position = len(code)
        return Token(kind, "", parts)

    def _inside_string(self, stop: str) -> Token:
        if stop[0] == "\\":
            return Token("text", _ESCAPES.get(stop[1], stop[1]))
        if stop[-1] == "{":
            return Token("(", "", self.group("}"))
        tokens = [Token("name", stop)]
        if subscript := self._match(_SUBSCRIPT):
            tokens.append(Token("[", "", [Token("string", "", [Token("text", subscript[1])])]))
        return Token("(", "", tokens)
