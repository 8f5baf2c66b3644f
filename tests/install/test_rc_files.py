"""The marked block in an rc file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellhook.core.errors import UserError
from shellhook.terminal.setup import rc_files

PIECES = st.sampled_from([b"\n", b"\r\n", b"\r", b"\xef\xbb\xbf", b"\xff", b"alias l=ls", b"# shellhook", b" ", b"\\"])


@given(st.none() | st.lists(PIECES, max_size=8).map(b"".join))
def test_any_file_comes_back_byte_for_byte(content):
    added = rc_files.with_block(content, "rc")
    assert added.startswith(content or b"")
    assert rc_files.with_block(added, "rc") == added
    assert rc_files.without_block(added, "rc") == content


@pytest.mark.parametrize(("before", "left"), [(None, b"late\n"), (b"early", b"early\nlate\n")])
def test_lines_written_after_the_block_stay_whole(before, left):
    assert rc_files.without_block(rc_files.with_block(before, "rc") + b"late\n", "rc") == left


def test_an_upgrade_rewrites_the_block_where_it_stands_and_drops_copies():
    old = rc_files.block().replace(b"launch.py", b"moved.py")
    assert rc_files.with_block(b"a\n" + old + b"b\n" + old + b"c\n", "rc") == b"a\n" + rc_files.block() + b"b\nc\n"


def test_a_block_is_found_after_an_editor_saved_it_with_bom_and_crlf():
    saved = b"\xef\xbb\xbf" + (rc_files.block() + b"late\n").replace(b"\n", b"\r\n")
    assert rc_files.without_block(saved, "rc") == b"\xef\xbb\xbflate\r\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# >>> shellhook >>> (format 1)\nprecious\n", "without its pair"),
        (b"# <<< shellhook <<<\n", "without its pair"),
        (b"# >>> shellhook >>> (format 2)\n# <<< shellhook <<<\n", "newer shellhook"),
        ("alias l=ls\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_refused(content, cause):
    with pytest.raises(UserError, match=cause):
        rc_files.with_block(content, "rc")
