"""Whether a name or a value is that of a secret. No `re`, so that the fast paths can ask."""

from __future__ import annotations

_WORDS = frozenset({"pass", "pw", "pat", "dsn", "auth", "sig", "pin", "otp", "psk", "jwt", "salt", "creds", "webhook"})
_ENDINGS = (
    *("pass", "passwd", "password", "passphrase", "passcode", "pwd", "secret", "token", "credential", "credentials"),
    *("cookie", "signature", "authorization", "sessionid", "apikey", "secretkey", "privatekey", "accesskey", "authkey"),
)
_OTHER_WORDS = frozenset({"bypass", "compass", "oldpwd"})
# A name that ends so tells something about a secret, and does not hold one.
_ABOUT = frozenset(
    {
        *("file", "path", "dir", "id", "ids", "name", "names", "user", "username", "sock", "socket", "type", "mode"),
        *("count", "limit", "length", "size", "ttl", "expiry", "expires", "timeout", "enabled", "required", "host"),
        *("port", "endpoint", "provider", "method", "header", "env", "command", "helper", "stdin", "fd", "usage"),
        *("url", "uri", "domain", "issuer", "audience", "algorithm", "prefix", "rounds", "region", "arn", "ref"),
    }
)
_NOT_SECRET_KEYS = frozenset(
    {"public", "pub", "publishable", "primary", "foreign", "sort", "cache", "partition", "gpg", "starship"}
)
_PLACEHOLDERS = (
    *("your", "changeme", "change-me", "change_me", "changeit", "replace", "todo", "xxx", "***", "...", "placeholder"),
    *("<", "${", "$(", "{{", "op://", "enc[", "redacted", "[redacted"),
)
_NO_VALUES = (
    "true",
    "false",
    "yes",
    "no",
    "on",
    "off",
    "null",
    "none",
    "nil",
    "0",
    "1",
    "{",
    "[",
    "{}",
    "[]",
    "|",
    ">",
)
# How providers' tokens start -> the pattern of the rest. A live one gives access by itself, wherever it is found.
_LIVE_TOKENS = {
    "sk-": r"[\w-]{16,}",
    "sk_live_ rk_live_": r"\w{12,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}",
    "glpat-": r"[\w-]{16,}",
    "xoxa- xoxb- xoxp- xoxr- xoxs-": r"[\w-]{10,}",
}
TOKENS = {
    **_LIVE_TOKENS,
    "sk_test_ rk_test_": r"\w{12,}",
    "whsec_": r"\w{16,}",
    "AKIA ASIA": r"[A-Z0-9]{16}",
    "AIza": r"[\w-]{30,}",
    "ya29. hvs. hvb.": r"[\w-]{20,}",
    "hf_ npm_ gsk_ dop_v1_ shpat_": r"[A-Za-z0-9]{30,}",
    "pypi-": r"[\w-]{40,}",
    "tskey-": r"[\w-]{16,}",
    "SG.": r"[\w-]{16,100}\.[\w-]{16,}",
    "AGE-SECRET-KEY-": r"\w{20,}",
    "eyJ": r"[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*",
}
LIVE_STARTS = tuple(start for starts in _LIVE_TOKENS for start in starts.split())
TOKEN_STARTS = tuple(start for starts in TOKENS for start in starts.split())
# Each secret's name, and each shape but a token's, holds one of these.
_SIGNS = (
    *("pass", "pw", "pat", "dsn", "auth", "sig", "pin", "otp", "psk", "jwt", "salt", "cred", "hook", "secret", "token"),
    *("cookie", "sessionid", "key", "@", "bearer", "code=", "identified", "/services/", "/bot", "密", "口令", "令牌"),
)
# Variables that by custom hold other settings, with secrets among them.
_CARRIERS = ("VCAP_SERVICES", "_HEADERS", "CONNECTION_STRING", "CONNECTIONSTRING", "PLATFORM_RELATIONSHIPS")
_SHORTEST_PART = 8
_SHORTEST_RANDOM = 20
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"


def words_in(name: str) -> list[str]:
    """`dbPassword` and `DB_PASSWORD` are both db, password."""
    pairs = zip(" " + name, name, strict=False)
    spaced = (" " * (before.islower() and char.isupper()) + (char if char.isalpha() else " ") for before, char in pairs)
    return "".join(spaced).lower().split()


def is_secret_name(name: str) -> bool:
    """Of a variable, an option or a field."""
    words = words_in(name)
    if not words or name == "PWD" or words[0] in ("no", "ask", "max", "use", "skip", "has", "is"):
        return False
    if words[-1] in _ABOUT:
        return words[-2:] == ["webhook", "url"]
    if name == "KEY" or ("key" in words[1:] and _NOT_SECRET_KEYS.isdisjoint(words)):
        return True
    return any(word in _WORDS or (word.endswith(_ENDINGS) and word not in _OTHER_WORDS) for word in words)


def is_placeholder(value: str) -> bool:
    """Nothing, a switch, or what stands where a secret is yet to be put."""
    value = value.strip().strip("\"'").lower()
    is_variable = value[:1] == "$" and value[1:].isidentifier()
    return not value or value in _NO_VALUES or value.startswith(_PLACEHOLDERS) or is_variable


def is_secret(name: str, value: str) -> bool:
    """Whether a variable or a field holds one, as its name, its start or a password in its URL shows."""
    if is_placeholder(value) or value.startswith(("/", "~/", "./")):
        return False
    login, at, _ = value.partition("://")[2].partition("/")[0].rpartition("@")
    is_token = len(value) >= _SHORTEST_RANDOM and value.startswith(LIVE_STARTS)
    return is_token or is_secret_name(name) or (bool(at) and not is_placeholder(login.partition(":")[2]))


def has_sign(text: str) -> bool:
    """False only if `shapes` would find nothing in it."""
    lowered = text.lower()
    return any(sign in lowered for sign in _SIGNS) or any(start in text for start in TOKEN_STARTS)


def may_carry_secrets(name: str) -> bool:
    """For a variable whose value is not known."""
    return is_secret_name(name) or name.endswith(_CARRIERS)


def may_be_inside(name: str, value: str) -> bool:
    """Whether a value that is no secret as a whole is worth searching for one."""
    is_path = value.startswith(("/", "~/", "./"))
    return len(value) > _SHORTEST_PART and not is_path and (name.endswith(_CARRIERS) or has_sign(value))


def looks_random(word: str) -> bool:
    """Long, and changing between digits, capitals and small letters as no name does."""
    if len(word) < _SHORTEST_RANDOM or not word.isascii() or not any(map(str.isdigit, word)):
        return False
    kinds = [char.isdigit() + 2 * char.isupper() for char in word if char.isalnum()]
    changes = sum(one != other for one, other in zip(kinds, kinds[1:], strict=False))  # noqa: RUF007
    return len(kinds) > 0.8 * len(word) and changes > len(word) / 3
