"""The folder that the table's examples speak of."""

import gzip
import os
import tarfile
import time
import zipfile

from tests.support import git, make_repository, write

DAY = 86400
FILES = {
    "notes.txt": "alpha\nbeta\n\nalpha\nTODO gamma  \n",
    "twin.txt": "alpha\nbeta\n\nalpha\nTODO gamma  \n",
    "todo.txt": "buy\tmilk\r\n",
    "my file.txt": "spaced\n",
    "empty.txt": "",
    "README.md": "Write to ann@example.com or see https://example.com/a\n",
    ".hidden": "secret\n",
    "app.log": "INFO started\nERROR disk full\nWARN slow\nERROR gave up\n",
    "old.log": "INFO long ago\n",
    "data.csv": "name,age\nann,30\nbob,4\n",
    "data.json": '{"name": "ann"}',
    "run.sh": "echo hello\n",
    "tool": "#!/bin/sh\necho ran\n",
    "big.bin": "x" * (2 << 20),
    "src/app.py": "import util\n# TODO\n",
    "src/util.py": "pass\n",
    "docs/guide.md": "# Guide\n",
    "build/out.o": "object\n",
    "node_modules/left/index.js": "left\n",
}
# Minutes ago, address, path, status.
REQUESTS = [
    (45 * 1440, "10.0.0.9", "/", 503),
    (25, "10.0.0.1", "/api", 500),
    (15, "10.0.0.1", "/api", 500),
    (10, "10.0.0.2", "/gone", 404),
    (5, "10.0.0.1", "/api", 502),
]


def make_folder(folder):
    now = time.time()
    for name, content in FILES.items():
        write(folder / name, content).chmod(0o755 if name == "tool" else 0o644)
    write(folder / "access.log", "".join(_request(now, *request) for request in REQUESTS))
    (folder / "hollow").mkdir()
    (folder / "shortcut").symlink_to("notes.txt")
    (folder / "stray").symlink_to("nowhere")
    (folder / "dump.sql.gz").write_bytes(gzip.compress(b"SELECT 1;\n"))
    with tarfile.open(folder / "site.tar.gz", "w:gz") as archive:
        archive.add(folder / "run.sh", "index.html")
    with zipfile.ZipFile(folder / "site.zip", "w") as archive:
        archive.write(folder / "run.sh", "index.html")
    os.utime(folder / "old.log", (now - 40 * DAY, now - 40 * DAY))
    os.utime(folder / "todo.txt", (now + 120, now + 120))
    return folder


def make_checkout(folder):
    """Two commits on main, one of them not pushed, a branch and a tag at the first, and some uncommitted work."""
    make_repository(folder, dirty=True)
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.com")
    git(folder, "branch", "topic")
    git(folder, "tag", "v0.1")
    git(folder, "clone", "-q", "--bare", ".", ".git/origin")
    git(folder, "remote", "add", "origin", ".git/origin")
    git(folder, "push", "-qu", "origin", "main")
    write(folder / "docs/guide.md", "more\n")
    git(folder, "commit", "-qm", "Second", "docs")
    return folder


def _request(now, minutes, address, path, status):
    when = time.strftime("%d/%b/%Y:%H:%M:%S %z", time.localtime(now - minutes * 60))
    return f'{address} - - [{when}] "GET {path} HTTP/1.1" {status} 512 "-" "curl"\n'
