"""Makes random changes to the tree that it runs in. The gate can tell nothing of them."""

import contextlib
import os
import random
import shutil
import sys
from pathlib import Path

chance = random.Random(int(sys.argv[1]))


def paths():
    """It never follows a link."""
    found = [Path(folder, name) for folder, folders, files in os.walk(".") for name in folders + files]
    return sorted(path for path in found if ".git" not in path.parts)


def is_file(path):
    return path.is_file() and not path.is_symlink()


def new_path():
    folders = [Path(), *(path for path in paths() if path.is_dir() and not path.is_symlink())]
    return chance.choice(folders) / chance.choice(["new", "a", "新", "x y"])


def remove(path):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def create(path):
    with path.open("xb") as file:
        file.write(chance.randbytes(chance.randrange(30)))


def rewrite_in_secret(path):
    if is_file(path):
        status = path.stat()
        path.write_bytes(chance.randbytes(status.st_size))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def swap(path):
    other = chance.choice(paths())
    path.rename("aside")
    other.rename(path)
    Path("aside").rename(other)


CHANGES = [
    remove,
    rewrite_in_secret,
    swap,
    lambda path: create(new_path()),
    lambda path: new_path().mkdir(),
    lambda path: new_path().symlink_to(path.name),
    lambda path: is_file(path) and os.link(path, new_path()),
    lambda path: path.rename(new_path()),
    lambda path: path.parent != Path() and path.parent.rename(new_path()),
    lambda path: is_file(path) and path.write_bytes(b""),
    lambda path: path.is_symlink() or path.chmod(chance.choice([0o700, 0o755])),
    lambda path: (remove(path), path.mkdir(), create(path / "inner")),
    lambda path: (remove(path), create(path)),
]

for _ in range(chance.randrange(1, 9)):
    with contextlib.suppress(OSError, IndexError):
        chance.choice(CHANGES)(chance.choice(paths()))
Path(f"ran-{len(paths())}-{os.urandom(4).hex()}").touch()
