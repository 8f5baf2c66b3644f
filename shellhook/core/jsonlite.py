"""JSON for the hook's path. Importing `json` pulls in `re`, which costs as much as starting Python."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WHITESPACE = " \t\r\n"


class _Decoding:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    """As `json.loads`; anything malformed is a ValueError."""
    text = text.removeprefix("\ufeff").strip(_WHITESPACE)
    try:
        scan: Any = make_scanner(_Decoding)  # type: ignore[arg-type]
        value, end = scan(text, 0)
        if end == len(text):
            return value
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    except (StopIteration, SystemError, ValueError):
        pass
    import json  # only to word the error

    return json.loads(text)


def dumps(value: Any) -> str:
    """Compact ASCII JSON with sorted keys. An object is written as its attributes."""
    encode = make_encoder(None, vars, encode_basestring_ascii, None, ":", ",", True, False, True)
    return "".join(encode(value, 0))
