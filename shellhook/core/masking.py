"""Finds secrets by their shape, or by the name beside them. What is stored or sent goes through `store.masking`."""

import re

from shellhook.core import secrets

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
        r"(?i)(?:authorization|cookie)[\"']?: *[\"']?(?:(?:bearer|basic|token) +)?([^\"'\n]+)",
        r"(?i)\bbearer +([\w.~+/=-]{8,})",
        r"(?i)[?&](?:key|code)=([^\s\"'&;|]{8,})",
        rf"(?i){_SETS_PASSWORD}(?=\\?['\"]|\S{{0,40}}[\d_!@#]){_VALUE}",
        r"(?i)\bpassword *\( *['\"]([^'\"\n]{1,200})",
        r"(?:密码|口令|密钥|令牌) *[是为:：]? *([!-~]{4,200})",
        r"(?:/services/T\w{1,20}/B\w{1,20}|/webhooks/\d{1,30}|/bot\d{1,20}(?=:)|/v2/hook)[/:]([\w-]+)",
        r"\b(sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|whsec_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,})",
        r"\b(glpat-[\w-]{16,}|xox[abprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,})",
        r"\b((?:hf|npm|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|hv[sb]\.[\w-]{20,}|tskey-[\w-]{16,})",
        r"\b(SG\.[\w-]{16,100}\.[\w-]{16,}|AGE-SECRET-KEY-\w{20,}|eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*)",
    )
]
_COMPUTED = re.compile(r"\$\(|`|\$\{?[A-Z_][A-Z0-9_]*\}?$|(?:Bearer|Basic|token)$|\*\*\*$")


def spans(text: str) -> list[tuple[int, int]]:
    """Where the secrets are. The spans may overlap."""
    found = [match for shape in _SHAPES for match in shape.finditer(text)]
    found += [match for named in _NAMED for match in named.finditer(text) if secrets.is_secret_name(match["name"])]
    places = (match.span(match.lastindex or 0) for match in found)
    return [(start, end) for start, end in places if start < end and not _COMPUTED.match(text[start:end])]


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
