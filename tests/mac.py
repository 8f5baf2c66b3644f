"""Makes `shellhook.system` answer as a Mac would, in this process.

The C library is a stand-in with macOS's signatures. It proves our side of each call, and not Apple's.
"""

import ctypes
import errno
import os
import shutil
import sys

import pytest

from shellhook import system
from shellhook.system import macos

SF_DATALESS, UF_IMMUTABLE = 0x40000000, 0x2


def _like_c(call):
    def wrapped(*arguments):
        try:
            return call(*arguments) or 0
        except OSError as error:
            ctypes.set_errno(error.errno)
            return -1

    return wrapped


def _give(value, buffer, size):
    if buffer is not None:
        if len(value) > size.value:
            raise OSError(errno.ERANGE, "too small")
        buffer[: len(value)] = value
    return len(value)


class Mac:
    """Attributes are kept in Linux's `user.` namespace."""

    def __init__(self):
        self.flags = {}  # by path
        self.cloned = []
        self.download_policies = [0]

    @_like_c
    def listxattr(self, path, buffer, size, options):
        names = [name[5:] for name in os.listxattr(path, follow_symlinks=False) if name.startswith("user.")]
        return _give(b"".join(os.fsencode(name) + b"\0" for name in names), buffer, size)

    @_like_c
    def getxattr(self, path, name, buffer, size, position, options):
        return _give(os.getxattr(path, b"user." + name, follow_symlinks=False), buffer, size)

    @_like_c
    def setxattr(self, path, name, value, size, position, options):
        os.setxattr(path, b"user." + name, value[: size.value], follow_symlinks=False)

    @_like_c
    def removexattr(self, path, name, options):
        os.removexattr(path, b"user." + name, follow_symlinks=False)

    @_like_c
    def fclonefileat(self, source, folder, destination, options):
        os.close(os.open(destination, os.O_CREAT | os.O_EXCL))
        shutil.copy2(f"/proc/self/fd/{source}", os.fsdecode(destination))
        self.cloned.append(destination)

    def getiopolicy_np(self, kind, scope):
        return self.download_policies[-1]

    def setiopolicy_np(self, kind, scope, policy):
        self.download_policies.append(policy)

    def sysctlbyname(self, name, value, *sizes):
        value.value = b"one-boot"


@pytest.fixture
def mac(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("the stand-in is for Linux")
    stand_in = Mac()
    monkeypatch.setattr(system, "IS_MAC", True)
    monkeypatch.setattr(macos, "libc", stand_in)
    monkeypatch.setattr(macos, "file_flags", lambda path: stand_in.flags.get(path, 0))
    return stand_in


@pytest.fixture(params=["this system", "as a Mac"])
def either_system(request):
    if request.param == "as a Mac":
        request.getfixturevalue("mac")
