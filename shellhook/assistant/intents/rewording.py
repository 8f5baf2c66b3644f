"""Work a change such as "20 instead" into the request or the command that it follows."""

import os
import re

from shellhook.assistant.intents import table
from shellhook.assistant.intents.sentence import SMALL_WORDS
from shellhook.assistant.intents.tokens import Kind, RequestToken, tokenize
from shellhook.assistant.intents.vocabulary import Vocabulary

_VALUE = r"[A-Za-z0-9_./][A-Za-z0-9_./:@%+=-]*"  # needs no quoting in a shell
_SWAPS = (
    rf"(?P<new>{_VALUE}),? (?:instead of|rather than|not) (?P<old>{_VALUE})",
    rf"(?:change|replace|swap) (?P<old>{_VALUE}) (?:to|with|for) (?P<new>{_VALUE})",
    rf"把?\s*(?P<old>{_VALUE})\s*[改换][成为]\s*(?P<new>{_VALUE})",
)
# Words that only mark a request as a change.
_MARKERS = (
    r"\b(?:actually|instead|but|also|same|only|use|please|make (?:it|that|them)|change (?:it|that) to)\b|^no\b"
    r"|还是|不对|只要|再加上?|[改换][成为用]|吧|[,，。!！]"
)
_CHINESE_SWAP_VERBS = ("改成", "改为", "换成", "换为")
_AMOUNT = r"\d[\d.]*\s*个?(?:[A-Za-z]+|分钟|小时|[天周月年兆])"


def swap_value(text: str, change: str) -> str:
    """Apply a change such as "20 instead of 10". Return "" unless the old value occurs exactly once in the text."""
    plain = _strip_markers(change.replace("instead of", "rather than"), keep=_CHINESE_SWAP_VERBS)
    for pattern in _SWAPS:
        if swap := re.fullmatch(pattern, plain, re.IGNORECASE):
            edge = r"\d" if swap["old"].isdigit() else "[A-Za-z0-9_]"  # so that 640 is found in 640x480
            result, count = re.subn(f"(?<!{edge}){re.escape(swap['old'])}(?!{edge})", swap["new"], text)
            return result if count == 1 else ""
    return ""


def merge_change(request: str, change: str, cwd: str) -> str:
    """Return the request with the change worked in.

    Each value in the change replaces the request's only value of the same sort. Other words are added at the end.
    """
    if result := swap_value(request, change):
        return result
    _, vocabulary = table.load()
    change = _strip_markers(change)
    added: list[str] = []
    previous = None
    for token in tokenize(change, vocabulary, cwd):
        present = tokenize(request, vocabulary, cwd)
        written = change[token.start : token.end]
        if old := _replaced_token(present, token, previous, vocabulary, cwd):
            if token.kind in (Kind.SIZE, Kind.AGE):
                written = _keep_comparison(request[old.start : old.end], written)
            request = request[: old.start] + written + request[old.end :]
            if previous and previous.concept in SMALL_WORDS:
                del added[-1:]  # the request has its own preposition
        elif token.concept in SMALL_WORDS or token.kind is not Kind.WORD or all(t.key != token.key for t in present):
            added.append(written)
        previous = token
    return " ".join([request, *added])


def _strip_markers(change: str, keep: tuple[str, ...] = ()) -> str:
    bare = re.sub(_MARKERS, lambda found: found[0] if found[0] in keep else " ", change, flags=re.IGNORECASE)
    return " ".join(bare.split())


def _replaced_token(
    present: list[RequestToken], new: RequestToken, previous: RequestToken | None, vocabulary: Vocabulary, cwd: str
) -> RequestToken | None:
    """Return the one token of the request that a new value replaces. `previous` stands before the new value."""
    sort = _sort_of_value(new, vocabulary, cwd)
    alike = [index for index, token in enumerate(present) if sort and _sort_of_value(token, vocabulary, cwd) == sort]
    if len(alike) > 1 and previous:  # "to docs" replaces the value that follows "to"
        alike = [index for index in alike if index > 0 and present[index - 1].concept == previous.concept]
    return present[alike[0]] if len(alike) == 1 else None


def _sort_of_value(token: RequestToken, vocabulary: Vocabulary, cwd: str) -> str:
    """Return a label that is equal for values that can replace each other, or "" for an ordinary word."""
    path = os.path.join(cwd, os.path.expanduser(token.text))
    if token.kind in (Kind.WORD, Kind.LITERAL) and os.path.lexists(path):
        return "folder" if os.path.isdir(path) else "file"
    if token.kind is Kind.WORD:
        return "kind of file" if token.key in vocabulary.kinds else ""
    return token.kind


def _keep_comparison(old: str, new: str) -> str:
    """Let a bare "50 MB" keep the "bigger than" of the size or age that it replaces."""
    if not re.fullmatch(_AMOUNT, new):
        return new
    return re.sub(_AMOUNT, new, old) if re.search(_AMOUNT, old) else f"{old} {new}"
