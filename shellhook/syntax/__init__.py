"""Parses bash and zsh text into a tree. This package knows no program, reads no file and runs nothing.

`nodes` is the tree. The grammar is in `commands`, `redirects` and `words`, which all move one `Reader` through the
text. `expansion` turns a parsed word into arguments, and `marks` says how those hold what is not plain text.
"""

import gc

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.syntax import commands
from shellhook.syntax.nodes import Script
from shellhook.syntax.reader import Reader, too_deep

_MOST_BYTES_PER_CHARACTER = 4
_BYTE_ORDER_MARK = "\ufeff"


def parse(text: str, shell: str = "bash", comments: bool = True) -> Script:
    """Parse as much of the text as can be parsed. The only error raised is `LimitError`.

    At a zsh prompt `#` starts no comment unless INTERACTIVE_COMMENTS is set: pass `comments=False` for such a line.
    """
    might_be_too_long = len(text) * _MOST_BYTES_PER_CHARACTER > limits.COMMAND_BYTES
    if might_be_too_long and len(text.encode(errors="replace")) > limits.COMMAND_BYTES:
        raise LimitError(tr("the command is longer than {size} MiB", size=limits.COMMAND_BYTES >> 20))
    reader = Reader(text, shell == "zsh", range(len(text) + 1), commands.read_all)
    reader.comments = comments
    reader.take(_BYTE_ORDER_MARK)
    if "\0" in text:  # shells drop it, stop at it or keep it, depending on how the text reaches them
        reader.fail(tr("it holds a NUL character"), text.index("\0"))
    was_collecting = gc.isenabled()
    gc.disable()  # a tree has no cycles, and searching a large one for them takes longer than building it
    try:
        reader.script.body = commands.read_all(reader, "")
    except RecursionError:  # when code is inside code, as with `sh -c`, the stack may run out before our own limit
        raise too_deep() from None
    finally:
        if was_collecting:
            gc.enable()
    return reader.script
