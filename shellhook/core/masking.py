"""Hide secrets in text that is about to be logged or sent to a model."""

import re

MASK = "***"
_SHORTEST_KEY = 8

_VALUE = r"""("[^"\n]*"|'[^'\n]*'|[^\s"'&;|]+)"""
_SECRET_NAME = r"(?:passw(?:or)?d|passphrase|[_.-]pass\b|_pwd|secret|token|api[_-]?key|[_-]key\b|credentials?|auth\b)"
_NEARBY = r"\b[^\n|;&]{0,300}?\s"

# Group 1 is kept and the rest of the match is hidden. Repeats are bounded, to keep the time linear.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)[^-]*",
        r"(://[^\s/:@]{0,200}:)[^\s/]{1,300}(?=@)",
        r"(?i)((?:authorization|cookie)[\"']?: *[\"']?(?:(?:bearer|basic|token) +)?|\bbearer +)[^\"'\n]+",
        rf"(?i)({_SECRET_NAME}[\w.-]{{0,40}}[\"']?(?: *= *|: *)){_VALUE}",
        rf"(?i)(\s--?[\w-]{{0,40}}?{_SECRET_NAME} +)(?!-){_VALUE}",
        rf"(?i)((?:identified by|\bpassword|_secret_access_key|_authtoken) +)(?=['\"]|\S{{12}}){_VALUE}",
        rf"(\b(?:mysql\w*|mariadb\S{{0,10}}|7za?){_NEARBY}-p){_VALUE}",
        rf"(\b(?:sshpass|login|mongo\w*){_NEARBY}-p *){_VALUE}",
        rf"(\b(?:redis|valkey)-cli{_NEARBY}(?:-a|--pass) +){_VALUE}",
        rf"(\bcurl{_NEARBY}(?:-u *|--user[ =])[\"']?[^\s:]{{0,200}}:)[^\s\"']+",
        r"()\b(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,})",
        r"()\b(?:xox[abprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|(?:hf|npm)_[A-Za-z0-9]{30,})",
        r"()\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*",
    )
]


def mask(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\g<1>{MASK}", text)
    return text


def without_key(text: str, key: str) -> str:
    """Hide the model's own key, whatever its shape. A dummy such as "ollama" is no secret, and may be a real word."""
    return text.replace(key.strip(), MASK) if len(key.strip()) >= _SHORTEST_KEY else text
