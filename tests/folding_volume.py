"""A FUSE volume that ignores case and Unicode form as APFS does: folding_volume.py BACKING MOUNT

Unlike exFAT it has links, modes and real inodes, and the kernel caches none of its names.
"""

import errno
import os
import sys
import unicodedata

import mfusepy

_FIELDS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size", "st_blocks")


def folded(name):
    return unicodedata.normalize("NFC", name.casefold())


class FoldingVolume(mfusepy.Operations):
    use_ns = True

    def __init__(self, backing):
        self.backing = backing

    def stored(self, path):
        found = self.backing
        for name in filter(None, path.split("/")):
            if not os.path.lexists(f"{found}/{name}"):
                name = next((each for each in os.listdir(found) if folded(each) == folded(name)), name)
            found += "/" + name
        return found

    def getattr(self, path, fh=None):
        status = os.fstat(fh) if fh else os.lstat(self.stored(path))
        times = {f"st_{kind}time": getattr(status, f"st_{kind}time_ns") for kind in "acm"}
        return times | {field: getattr(status, field) for field in _FIELDS}

    def readdir(self, path, fh):
        return [(name, self.getattr(f"{path}/{name}"), 0) for name in os.listdir(self.stored(path))]

    def rename(self, old, new):
        target = self.stored(new)
        os.rename(self.stored(old), target)
        os.rename(target, os.path.join(os.path.dirname(target), os.path.basename(new)))

    def listxattr(self, path):
        raise OSError(errno.ENOTSUP, "no attributes")

    def open(self, path, flags):
        return os.open(self.stored(path), flags)

    def create(self, path, mode, flags):
        return os.open(self.stored(path), os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        os.close(fh)

    def truncate(self, path, length, fh=None):
        os.truncate(self.stored(path), length)

    def mkdir(self, path, mode):
        os.mkdir(self.stored(path), mode)

    def rmdir(self, path):
        os.rmdir(self.stored(path))

    def unlink(self, path):
        os.unlink(self.stored(path))

    def symlink(self, path, target):
        os.symlink(target, self.stored(path))

    def link(self, path, existing):
        os.link(self.stored(existing), self.stored(path))

    def readlink(self, path):
        return os.readlink(self.stored(path))

    def chmod(self, path, mode):
        os.chmod(self.stored(path), mode)

    def utimens(self, path, times):
        os.utime(self.stored(path), ns=times, follow_symlinks=False)


if __name__ == "__main__":
    uncached = {"entry_timeout": 0, "attr_timeout": 0, "negative_timeout": 0}
    mfusepy.FUSE(FoldingVolume(sys.argv[1]), sys.argv[2], foreground=True, nothreads=True, use_ino=True, **uncached)
