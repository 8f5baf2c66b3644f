"""Finds secrets by their shape, or by the name beside them. What is stored or sent goes through `masking`."""

import re

from shellhook.secrets import names

MASK = "***"
_SHORTEST_KEY = 8

_BARE = r"""["']?((?:[^\s"'&;|\\]|\\[^\s"]){1,2000})"""
_VALUE = rf"""(?:\\?"([^"\n]{{0,2000}}?)\\?"|'([^'\n]{{0,2000}})'|{_BARE})"""
_GIVES = r"""(?:\\?["'])?\]? {0,40}(?:=>|:=|=(?!=)|:(?!//)) {0,40}"""
_SETS = r"\b(?:config(?! +set)|set|setx|setenv)(?: +-[\w-]+){0,3} +"
_SETS_PASSWORD = r"\b(?:identified(?: with \w+)? by|password(?: is)?|requirepass) +"
# Repeats are bounded, to keep the time linear. A value is only looked ahead at, since it may hold another name.
_NAMED = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\w.-])(?!PASS: )(?P<name>[\w.-]{{1,80}}+){_GIVES}(?={_VALUE})",
        rf"(?<!\S)(?P<name>--?[\w-]{{2,60}}+) +(?![-<>])(?={_VALUE})",
        rf"{_SETS}(?P<name>[\w.:/-]{{1,80}}+) +(?![-<>])(?={_VALUE})",
        r"<(?P<name>[\w.-]{1,80})>(?=([^<\n]{1,2000})</)",
    )
]
# In each of these, the last group that matched is the secret.
_SHAPES = [
    re.compile(pattern)
    for pattern in (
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
]
_PART = re.compile(r"[=:]\s*\"?([\w+/.-]{20,})")
_COMPUTED = re.compile(r"\$\(|`|\$\{?[A-Z_][A-Z0-9_]*\}?$|(?:Bearer|Basic|token)$|\*\*\*$")


def spans(text: str) -> list[tuple[int, int]]:
    """Where the secrets are. The spans may overlap."""
    found = [match for shape in _SHAPES for match in shape.finditer(text)]
    found += [match for named in _NAMED for match in named.finditer(text) if names.is_secret_name(match["name"])]
    places = (match.span(match.lastindex or 0) for match in found)
    return [(start, end) for start, end in places if start < end and not _COMPUTED.match(text[start:end])]


def inside(name: str, value: str) -> list[str]:
    """The secrets in a variable that holds other settings too, as JSON or as `name=value` pairs."""
    found = [value[start:end] for start, end in spans(value)]
    if names.may_carry_secrets(name):
        found += filter(names.looks_random, _PART.findall(value))
    return [part for part in found if len(part) >= _SHORTEST_KEY and names.is_secret("secret", part)]


def hidden(text: str, places: list[tuple[int, int]]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(places):
        if start > position or not pieces:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def mask(text: str) -> str:
    """By shape alone."""
    return hidden(text, spans(text))


def without_key(text: str, key: str) -> str:
    """Hide the model's own key, whatever its shape. A dummy such as "ollama" is no secret, and may be a real word."""
    return text.replace(key.strip(), MASK) if len(key.strip()) >= _SHORTEST_KEY else text
