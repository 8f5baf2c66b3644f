"""Shell text to a tree. Pure: it knows no program, reads no file and runs nothing."""

from __future__ import annotations

import gc

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.syntax import commands
from shellhook.syntax.nodes import Script
from shellhook.syntax.reader import Reader, too_deep

_MOST_BYTES_A_CHARACTER = 4


def parse(text: str, shell: str = "bash", comments: bool = True) -> Script:
    """Read all that can be read of bash or zsh text. The only error raised is `LimitError`.

    At a zsh prompt `#` starts no comment unless INTERACTIVE_COMMENTS is set: pass `comments=False` for such a line.
    """
    might_be_too_long = len(text) * _MOST_BYTES_A_CHARACTER > limits.COMMAND_BYTES
    if might_be_too_long and len(text.encode(errors="replace")) > limits.COMMAND_BYTES:
        raise LimitError(tr("the command is longer than {size} MiB", size=limits.COMMAND_BYTES >> 20))
    reader = Reader(text, shell == "zsh", range(len(text) + 1))
    reader.comments = comments
    reader.take("\ufeff")
    if "\0" in text:  # shells drop it, stop at it or keep it, depending on how the text reaches them
        reader.fail(tr("it holds a NUL character"), text.index("\0"))
    collecting = gc.isenabled()
    gc.disable()  # a tree has no cycles, and searching a large one for them takes longer than building it
    try:
        reader.script.body = commands.read_all(reader)
    except RecursionError:  # code inside code, such as `sh -c`, leaves less room than the limit
        raise too_deep() from None
    finally:
        if collecting:
            gc.enable()
    return reader.script
