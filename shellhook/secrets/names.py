"""Tells secrets from other settings by the name and the value of a variable, an option or a field."""

from itertools import pairwise

# A name is a secret's if one of its words is one of these, or has one of the endings.
_WORDS = frozenset({"pass", "pw", "pat", "dsn", "auth", "sig", "pin", "otp", "psk", "jwt", "salt", "creds", "webhook"})
_ENDINGS = (
    "pass", "passwd", "password", "passphrase", "passcode", "pwd", "secret", "token", "credential", "credentials",
    "cookie", "signature", "authorization", "sessionid", "apikey", "secretkey", "privatekey", "accesskey", "authkey",
)  # fmt: skip
_FALSE_FRIENDS = frozenset({"bypass", "compass", "oldpwd"})
_SWITCH_STARTS = ("no", "ask", "max", "use", "skip", "has", "is")  # as in `--no-password`
# A name that ends in one of these words tells something about a secret, and does not hold one.
_ABOUT_A_SECRET = frozenset({
    "file", "path", "dir", "id", "ids", "name", "names", "user", "username", "sock", "socket", "type", "mode",
    "count", "limit", "length", "size", "ttl", "expiry", "expires", "timeout", "enabled", "required", "host",
    "port", "endpoint", "provider", "method", "header", "env", "command", "helper", "stdin", "fd", "usage",
    "url", "uri", "domain", "issuer", "audience", "algorithm", "prefix", "rounds", "region", "arn", "ref",
})  # fmt: skip
_NOT_SECRET_KEYS = frozenset(
    {"public", "pub", "publishable", "primary", "foreign", "sort", "cache", "partition", "gpg", "starship"}
)
_PLACEHOLDER_STARTS = (
    "your", "changeme", "change-me", "change_me", "changeit", "replace", "todo", "xxx", "***", "...", "placeholder",
    "<", "${", "$(", "{{", "op://", "enc[", "redacted", "[redacted",
)  # fmt: skip
_NO_VALUES = (
    "true", "false", "yes", "no", "on", "off", "null", "none", "nil", "0", "1", "{", "[", "{}", "[]", "|", ">",
)  # fmt: skip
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
# Variables that by custom hold other settings, with secrets among them.
_BUNDLES = ("VCAP_SERVICES", "_HEADERS", "CONNECTION_STRING", "CONNECTIONSTRING", "PLATFORM_RELATIONSHIPS")
_SHORTEST_RANDOM = 20


def words_in(name: str) -> list[str]:
    """Split a name into lower-case words: `dbPassword` and `DB_PASSWORD` both give db and password."""
    spaced = []
    for before, char in pairwise(" " + name):
        if before.islower() and char.isupper():
            spaced.append(" ")
        spaced.append(char if char.isalpha() else " ")
    return "".join(spaced).lower().split()


def is_secret_name(name: str) -> bool:
    """Return whether a variable, an option or a field with this name holds a secret."""
    words = words_in(name)
    if not words or name == "PWD" or words[0] in _SWITCH_STARTS:
        return False
    if words[-1] in _ABOUT_A_SECRET:
        return words[-2:] == ["webhook", "url"]
    if name == "KEY" or ("key" in words[1:] and _NOT_SECRET_KEYS.isdisjoint(words)):
        return True
    return any(word in _WORDS or (word.endswith(_ENDINGS) and word not in _FALSE_FRIENDS) for word in words)


def is_placeholder(value: str) -> bool:
    """Return whether the value is empty, is a switch, or stands where a secret is yet to be put."""
    value = value.strip().strip("\"'").lower()
    is_variable = value.startswith("$") and value[1:].isidentifier()
    return not value or value in _NO_VALUES or value.startswith(_PLACEHOLDER_STARTS) or is_variable


def is_secret(name: str, value: str) -> bool:
    """Return whether a setting holds a secret, going by its name, a token's prefix or a password in its URL."""
    if is_placeholder(value) or looks_like_path(value):
        return False
    login, at, _ = value.partition("://")[2].partition("/")[0].rpartition("@")
    is_token = len(value) >= _SHORTEST_RANDOM and value.startswith(LIVE_STARTS)
    return is_token or is_secret_name(name) or (bool(at) and not is_placeholder(login.partition(":")[2]))


def may_carry_secrets(name: str) -> bool:
    """Return whether a variable whose value is not known may be a secret, or have secrets inside it."""
    return is_secret_name(name) or is_bundle(name)


def is_bundle(name: str) -> bool:
    """Return whether a variable with this name holds several settings, with secrets among them."""
    return name.endswith(_BUNDLES)


def looks_like_path(value: str) -> bool:
    return value.startswith(("/", "~/", "./"))


def looks_random(word: str) -> bool:
    """Return whether the word is long, and changes between digits, capitals and small letters as no name does."""
    if len(word) < _SHORTEST_RANDOM or not word.isascii() or not any(map(str.isdigit, word)):
        return False
    kinds = [(char.isdigit(), char.isupper()) for char in word if char.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    return len(kinds) > 0.8 * len(word) and changes > len(word) / 3
