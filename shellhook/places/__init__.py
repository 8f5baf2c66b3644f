"""Tells what kind of place a path is, by its name alone. Paths are absolute and normalised.

The names are listed in `config/places/kinds.toml`.
"""

from shellhook.core import files, installation
from shellhook.core.paths import is_within
from shellhook.places.disposable import is_package_cache

MKTEMP_MARK = "XXXXXX"  # in a name that `mktemp` will only choose when the line runs

_TABLES: dict[str, dict[str, list[str]]] = files.read_toml(installation.CONFIG + "/places/kinds.toml")

_SYSTEM = _TABLES["system"]
_SCRATCH_ROOTS = tuple(_SYSTEM["scratch_roots"])
_SYSTEM_ROOTS = frozenset(_SYSTEM["roots"])
_SYSTEM_BELOW_VAR = frozenset(_SYSTEM["below_var"])
_WORK_AREAS = tuple(_SYSTEM["work_areas"])
_VITAL_TOP_LEVEL = _SYSTEM_ROOTS.union(_SYSTEM["vital_top_level"])
_VITAL_FOLDERS = frozenset(_SYSTEM["vital_folders"])
_VITAL_FILES = frozenset(_SYSTEM["vital_files"])
_SYSTEM_LOGS = tuple(_SYSTEM["audit_logs"])
_DISK_PREFIXES = tuple("/dev/" + name for name in _SYSTEM["disks"])
_STREAM_PREFIXES = ("/proc/self/fd/", *("/dev/" + name for name in _SYSTEM["streams"]))
SHELL_STARTUP_NAMES = tuple(_SYSTEM["shell_startup"])

_CREDENTIALS = _TABLES["credentials"]
_CREDENTIAL_FOLDERS = frozenset(_CREDENTIALS["folders"])
_CREDENTIAL_NAMES = frozenset(_CREDENTIALS["names"])
_CREDENTIAL_ENDINGS = tuple(_CREDENTIALS["endings"])
TEMPLATE_ENDINGS = tuple(_CREDENTIALS["templates"])
_HARMLESS_ENDINGS = (*TEMPLATE_ENDINGS, *_CREDENTIALS["harmless"])

_SECRETS = _TABLES["secrets"]
_MORE_SECRET_NAMES = frozenset(_SECRETS["names"])
_MORE_SECRET_ENDINGS = tuple(_SECRETS["endings"])
_SECRET_FOLDERS = tuple(_SECRETS["folders"])
_SUSPECT_WORDS = tuple(_SECRETS["suspect_words"])
_SUSPECT_ENDINGS = tuple(_SECRETS["suspect_endings"])
_SETTINGS_ENDINGS = tuple(_SECRETS["settings_endings"])
_NEVER_SECRET = frozenset(_SECRETS["never"])
_COPY_ENDINGS = tuple(_SECRETS["copy_endings"])

_FILE_ENDINGS = frozenset(_TABLES["files"]["endings"])
_DATABASE_ENDINGS = tuple(_TABLES["files"]["databases"])


def without_private(path: str) -> str:
    """Drop the `/private` under which macOS keeps /etc, /var and /tmp."""
    is_private = path.startswith(("/private/etc", "/private/var", "/private/tmp"))
    return path.removeprefix("/private") if is_private else path


def is_home(path: str, home: str) -> bool:
    """Return whether the path is the home folder of this user or of any other."""
    folder = path.rpartition("/")[0]
    return path in (home, "/root") or folder in ("/home", "/Users") or _windows_path(folder) == "/users"


def _windows_path(path: str) -> str:
    """Return what follows the drive in a path as WSL mounts it, such as "/users" for /mnt/c/Users; else ""."""
    return path[6:].lower() if path.startswith("/mnt/") and path[5:6].isalpha() and path[6:7] == "/" else ""


def is_vital(path: str) -> bool:
    """Return whether the path is the root, or a folder that the system cannot do without."""
    path = without_private(path)
    is_of_windows = path == "/mnt/c" or _windows_path(path) in ("/users", "/windows", "/program files")
    return path == "/" or path[1:] in _VITAL_TOP_LEVEL or path in _VITAL_FOLDERS or is_of_windows


def is_vital_file(path: str) -> bool:
    return without_private(path) in _VITAL_FILES


def is_well_known_folder(path: str, home: str) -> bool:
    """Return whether the name alone shows that the path is a folder."""
    name = path.rpartition("/")[2]
    return is_home(path, home) or is_vital(path) or path == "/tmp" or name == "bin" or name in _CREDENTIAL_FOLDERS


def looks_like_file(name: str) -> bool:
    return "." in name[1:] and name.rpartition(".")[2].lower() in _FILE_ENDINGS


def is_shell_startup(path: str, home: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name in SHELL_STARTUP_NAMES and is_home(folder, home)


def is_system(path: str, home: str) -> bool:
    """Return whether the path belongs to the operating system, and is not a place where people work."""
    path = without_private(path)
    names = path.split("/", 3)
    is_below_var = names[1] == "var" and len(names) > 2 and names[2] in _SYSTEM_BELOW_VAR
    if names[1] not in _SYSTEM_ROOTS and not is_below_var:
        return False
    is_in_home = home != "/" and is_within(path, home)
    return not (is_in_home or path.startswith(_WORK_AREAS) or is_package_cache(path))


def is_disk(path: str) -> bool:
    return path.startswith(_DISK_PREFIXES)


def is_stream(path: str) -> bool:
    """Return whether the path is a device that stores nothing, such as /dev/null."""
    return path.startswith(_STREAM_PREFIXES)


def is_scratch(path: str, home: str) -> bool:
    """Return whether the path is inside a temporary folder. A home that lies in one does not count."""
    if not without_private(path).startswith(_SCRATCH_ROOTS):
        return False
    return home in ("/", "/tmp") or not (is_within(path, home) or is_within(home, path))


def is_credential(path: str) -> bool:
    """Return whether losing the file could lock somebody out."""
    if path.endswith(_HARMLESS_ENDINGS):
        return False
    names = path.split("/")
    return (
        names[-1] in _CREDENTIAL_NAMES
        or names[-1].startswith(".env.")
        or path.endswith(_CREDENTIAL_ENDINGS)
        or not _CREDENTIAL_FOLDERS.isdisjoint(names)
        or "/.config/gcloud" in path
    )


def original_name(path: str) -> str:
    """Return the path that a backup or a rotated log was made from: `nginx.conf` for `nginx.conf.bak`."""
    name, dot, ending = path.rpartition(".")
    if ending == "gz" and name.rpartition(".")[2].isdecimal():
        name, dot, ending = name.rpartition(".")
    is_copy = ending.isdecimal() or ending.lower().rstrip("0123456789-") in _COPY_ENDINGS
    return name if dot and is_copy and name[-1:] not in ("", "/") else path.removesuffix("~")


def is_secret(path: str) -> bool:
    """Return whether the name is that of a file whose purpose is to hold secrets, or of a copy of one."""
    path = original_name(path)
    name = path.rpartition("/")[2].lower()
    if name.endswith((*_HARMLESS_ENDINGS, "authorized_keys")) or ".example" in name or "sample" in name:
        return False
    if name.rpartition(".")[2] in _NEVER_SECRET:
        return False
    if path.endswith((".ssh/config", ".aws/config")) or name in _CREDENTIAL_FOLDERS or name == "process.env":
        return False
    return (
        is_credential(path)
        or is_credential(name)
        or name in _MORE_SECRET_NAMES
        or name.endswith(_MORE_SECRET_ENDINGS)
        or name.startswith((".env-", ".env_"))
        or (name.startswith("wg") and name.endswith(".conf"))
        or any(folder in path for folder in _SECRET_FOLDERS)
    )


def is_data_or_settings(path: str) -> bool:
    """Return whether the name suggests data or settings, into which a secret may have strayed."""
    name = path.rpartition("/")[2].lower()
    return may_match_secret(name) or "config" in name or "settings" in name


def may_match_secret(pattern: str) -> bool:
    """Return whether a pattern could match a file of secrets. `*.go` cannot."""
    return pattern.rpartition(".")[2] not in _NEVER_SECRET


def may_hold_secret(path: str) -> bool:
    """Return whether a file or folder should be searched for secrets before it is shown. The path may be relative."""
    if path.rpartition(".")[2] in _NEVER_SECRET and not path.endswith("wp-config.php"):
        return False
    if without_private(path) == "/etc/passwd":  # everybody may read it, and the passwords are elsewhere
        return False
    if is_secret(path) or path.rstrip("/").rpartition("/")[2] in _CREDENTIAL_FOLDERS:
        return True
    path = original_name(path.rstrip("/")).lower()
    folder, _, name = path.rpartition("/")
    if path.endswith(_SUSPECT_ENDINGS) or name in SHELL_STARTUP_NAMES or name == "process.env":
        return True
    is_named = any(word in name for word in _SUSPECT_WORDS) or folder.endswith(("secrets", "credentials"))
    is_template = "example" in name or "sample" in name or "template" in name or "tokenizer" in name
    return is_named and not is_template and name[1:].partition(".")[2].rpartition(".")[2] in _SETTINGS_ENDINGS


def grants_access(path: str, kind: str) -> bool:
    """Return whether even a small change to the file, or moving it, decides who can log in where."""
    in_key_folder = not _CREDENTIAL_FOLDERS.isdisjoint(path.split("/")) and is_credential(path)
    return path.endswith("/authorized_keys") or (in_key_folder and kind == "move")


def is_audit_trail(path: str) -> bool:
    """Return whether the file records who did what: a shell's history, or a system log."""
    folder, _, name = without_private(path).rpartition("/")
    return name in (".bash_history", ".zsh_history") or (folder.startswith("/var/log") and name in _SYSTEM_LOGS)


def is_database(path: str) -> bool:
    return path.lower().endswith(_DATABASE_ENDINGS) and not path.endswith("Thumbs.db")
