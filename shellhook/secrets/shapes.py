"""Finds the secrets in a text by their shape, or by the name beside them.

To mask a text that is stored or sent, use `masking`, which also knows the arguments of programs.
"""

import re
from functools import cache

from shellhook.core.vocabulary import Span
from shellhook.secrets import names

MASK = "***"
_SHORTEST_KEY = 8

# Whatever the patterns below can find has one of these in it, in any case, or else the start of a token.
_SIGNS = (
    "pass", "pw", "pat", "dsn", "auth", "sig", "pin", "otp", "psk", "jwt", "salt", "cred", "hook", "secret", "token",
    "cookie", "sessionid", "key", "@", "bearer", "code=", "identified", "/services/", "/bot", "密", "口令", "令牌",
)  # fmt: skip
_TOKEN_STARTS = tuple(start for starts in names.TOKENS for start in starts.split())

_UNQUOTED = r"""["']?((?:[^\s"'&;|\\]|\\[^\s"]){1,2000})"""
_VALUE = rf"""(?:\\?"([^"\n]{{0,2000}}?)\\?"|'([^'\n]{{0,2000}})'|{_UNQUOTED})"""
_ASSIGNS = r"""(?:\\?["'])?\]? {0,40}(?:=>|:=|=(?!=)|:(?!//)) {0,40}"""
_SETS = r"\b(?:config(?! +set)|set|setx|setenv)(?: +-[\w-]+){0,3} +"
_SETS_PASSWORD = r"\b(?:identified(?: with \w+)? by|password(?: is)?|requirepass) +"
# Repeats are bounded, to keep the time linear. A value is only looked ahead at, since it may hold another name.
_NAMED = (
    rf"(?<![\w.-])(?!PASS: )(?P<name>[\w.-]{{1,80}}+){_ASSIGNS}(?={_VALUE})",
    rf"(?<!\S)(?P<name>--?[\w-]{{2,60}}+) +(?![-<>])(?={_VALUE})",
    rf"{_SETS}(?P<name>[\w.:/-]{{1,80}}+) +(?![-<>])(?={_VALUE})",
    r"<(?P<name>[\w.-]{1,80})>(?=([^<\n]{1,2000})</)",
)
# In each of these, the last group that matched is the secret.
_SHAPES = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----))*)",
    r"://[^\s/:@]{0,200}:([^\s/]{1,300})@",
    r"https?://([^\s/:@\"']{8,300})@",
    r"\b\w{1,60}:([^\s/:@]{1,200})@(?:tcp|unix)\(",
    r"(?i)(?:authorization[\"']?[:=]|cookie[\"']?:) *[\"']?(?:(?:bearer|basic|token) +)?([^\"'\n]+)",
    r"(?i)\bbearer +([\w.~+/=-]{8,})",
    r"(?i)[?&](?:key|code)=([^\s\"'&;|]{8,})",
    rf"(?i){_SETS_PASSWORD}(?=\\?['\"]|\S{{0,40}}[\d_!@#]){_VALUE}",
    r"(?i)\bpassword *\( *['\"]([^'\"\n]{1,200})",
    r"(?:密码|口令|密钥|令牌) *[是为:：]? *([!-~]{4,200})",
    r"(?:/services/T\w{1,20}/B\w{1,20}|/webhooks/\d{1,30}|/bot\d{1,20}(?=:)|/v2/hook)[/:]([\w-]+)",
    *(rf"\b((?:{'|'.join(map(re.escape, starts.split()))}){rest})" for starts, rest in names.TOKENS.items()),
)
_INNER_VALUE = r"[=:]\s*\"?([\w+/.-]{20,})"
# A substitution, a variable, a header's scheme or an earlier mask stands where the secret would.
_NO_SECRET = r"\$\(|`|\$\{?[A-Z_][A-Z0-9_]*\}?$|(?:Bearer|Basic|token)$|\*\*\*$"


@cache
def _compile(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in patterns]


def _has_sign(text: str) -> bool:
    """Return False only if no pattern can match. Most texts have no sign, and this is far quicker than the patterns."""
    lowered = text.lower()
    return any(sign in lowered for sign in _SIGNS) or any(start in text for start in _TOKEN_STARTS)


def spans(text: str) -> list[Span]:
    """Return where the secrets are in a text. The spans may overlap."""
    if not _has_sign(text):
        return []
    matches = [match for shape in _compile(_SHAPES) for match in shape.finditer(text)]
    for pattern in _compile(_NAMED):
        matches += [match for match in pattern.finditer(text) if names.is_secret_name(match["name"])]
    found = (match.span(match.lastindex or 0) for match in matches)
    return [(start, end) for start, end in found if start < end and not re.match(_NO_SECRET, text[start:end])]


def may_have_secrets_inside(name: str, value: str) -> bool:
    """Return whether a variable's value, if it is no secret as a whole, is worth searching for one."""
    if len(value) <= _SHORTEST_KEY or names.looks_like_path(value):
        return False
    return names.is_bundle(name) or _has_sign(value)


def secrets_inside(name: str, value: str) -> list[str]:
    """Return the secrets in a variable that holds other settings too, as JSON or as `name=value` pairs."""
    if not may_have_secrets_inside(name, value):
        return []
    parts = [value[start:end] for start, end in spans(value)]
    if names.may_carry_secrets(name):
        parts += filter(names.looks_random, re.findall(_INNER_VALUE, value))
    return [part for part in parts if len(part) >= _SHORTEST_KEY and names.is_secret("secret", part)]


def hide(text: str, secrets: list[Span]) -> str:
    """Replace each span with `MASK`. Spans that touch or overlap share one."""
    pieces: list[str] = []
    position = 0
    for start, end in sorted(secrets):
        if start > position or not pieces:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def mask(text: str) -> str:
    """Hide what has a secret's shape or name."""
    return hide(text, spans(text))


def without_key(text: str, key: str) -> str:
    """Hide the model's own key, whatever its shape. A dummy such as "ollama" is no secret, and may be a real word."""
    return text.replace(key.strip(), MASK) if len(key.strip()) >= _SHORTEST_KEY else text
