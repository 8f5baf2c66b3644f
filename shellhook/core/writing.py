"""Writing our own files, so that a kill leaves the old one or the new one."""

import os


def make_private_folder(path: str) -> None:
    parent = os.path.dirname(path)
    if os.path.basename(parent) == "shellhook":
        os.makedirs(parent, 0o700, exist_ok=True)
    os.makedirs(path, 0o700, exist_ok=True)


def write_atomically(path: str, content: bytes, mode: int = 0o600, *, durable: bool = True) -> None:
    """Replace the file behind `path`, so that a symlink stays a symlink. An existing file keeps its mode."""
    path = os.path.realpath(path)
    make_private_folder(os.path.dirname(path))
    if os.path.exists(path):
        mode = os.stat(path).st_mode & 0o7777
    staged = f"{path}.{os.urandom(4).hex()}.tmp"
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            if durable:
                os.fsync(descriptor)
        os.replace(staged, path)
    except BaseException:
        os.unlink(staged)
        raise
