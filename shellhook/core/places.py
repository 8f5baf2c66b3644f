"""What kind of place a path is, going by its name alone. Paths are absolute and normalised."""

from __future__ import annotations

from shellhook.core.paths import is_within

MKTEMP_MARK = "XXXXXX"  # in a name that `mktemp` will only choose when the line runs
_SCRATCH_ROOTS = ("/tmp/", "/var/tmp/", "/dev/shm/", "/var/folders/")
# Names that only tools make, and names that builds use but that people may too.
CACHE_FOLDERS = frozenset(
    {
        *("node_modules", "bower_components", ".parcel-cache", ".turbo", ".next", ".nuxt", ".svelte-kit", ".angular"),
        *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".eggs"),
        *(".venv", "htmlcov", ".nyc_output", ".sass-cache", ".gradle", ".dart_tool", ".terraform", "DerivedData"),
        *(".vite", ".docusaurus", ".zig-cache", ".ccache", ".stack-work", "CMakeFiles", ".cache", "playwright-report"),
    }
)
BUILD_FOLDERS = frozenset(
    {
        *("build", "_build", "dist", "target", "out", "obj", "coverage", "test-results", "venv", "Pods", "_site"),
        *(".output", "tmp", ".tmp"),
    }
)
_REBUILDABLE_ENDINGS = (
    *(".pyc", ".pyo", ".o", ".class", ".egg-info", ".tsbuildinfo"),
    *(".DS_Store", ".eslintcache", "/.coverage"),
)
_PACKAGE_CACHES = ("/var/lib/apt/lists/", *(f"/var/cache/{name}/" for name in ("apt", "apk", "yum", "dnf", "pacman")))

_CREDENTIAL_FOLDERS = frozenset({".ssh", ".gnupg", ".aws", ".kube", ".azure", ".password-store", "Keychains"})
_CREDENTIAL_NAMES = frozenset(
    {
        *(".env", ".netrc", ".pgpass", ".pypirc", ".git-credentials", ".vault-token", ".htpasswd", ".my.cnf"),
        *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "authorized_keys", "master.key", "wallet.dat", "kubeconfig"),
        *("credentials.json", "secrets.json", "secrets.yml", "secrets.yaml", "shadow", "gshadow"),
    }
)
_CREDENTIAL_ENDINGS = (".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".kdbx", "/.docker/config.json")
TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist")
_HARMLESS_ENDINGS = (*TEMPLATE_ENDINGS, ".pub", "known_hosts", "known_hosts.old", ".bak")
SHELL_STARTUP_NAMES = (
    *(".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".profile"),
    *(".zshrc", ".zshenv", ".zprofile", ".zlogin"),
)
_FILE_ENDINGS = frozenset(
    {
        *("txt", "md", "log", "json", "yml", "yaml", "toml", "lock", "xml", "csv", "ini", "cfg", "conf", "pid", "sock"),
        *("py", "ts", "tsx", "jsx", "go", "rs", "c", "h", "cpp", "java", "rb", "php", "sh", "css", "html", "sql"),
        *("zip", "gz", "tgz", "xz", "bz2", "tar", "deb", "rpm", "whl", "jar", "iso", "pdf", "png", "jpg"),
        *("out", "swp", "orig"),
    }
)
_DATABASE_ENDINGS = (".db", ".sqlite", ".sqlite3", ".duckdb", ".rdb", ".ibd", ".mdb", ".accdb", ".tfstate", ".aof")

_SYSTEM_ROOTS = frozenset(
    {"etc", "bin", "sbin", "lib", "lib32", "lib64", "usr", "boot", "sys", "proc", "dev", "System", "Library", "nix"}
)
_SYSTEM_BELOW_VAR = frozenset({"lib", "spool", "db", "backups"})
_WORK_AREAS = ("/usr/src/", "/usr/local/src/", "/usr/share/nginx/html/", "/var/lib/jenkins/workspace/", "/dev/shm/")
_VITAL_FOLDERS = frozenset(
    {
        *("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local", "/var/lib"),
        *("/etc/ssh", "/etc/systemd", "/etc/pam.d", "/boot/grub", "/boot/efi", "/lib/modules", "/System/Library"),
    }
)
_VITAL_TOP_LEVEL = _SYSTEM_ROOTS | {
    *("var", "home", "Users", "opt", "srv", "mnt", "media", "Volumes", "Applications", "run", "private", "data", "snap")
}
_VITAL_FILES = frozenset(
    {"/etc/passwd", "/etc/shadow", "/etc/group", "/etc/gshadow", "/etc/sudoers", "/etc/fstab", "/proc/sysrq-trigger"}
)
_SYSTEM_LOGS = ("auth.log", "secure", "syslog", "messages", "wtmp", "btmp", "lastlog", "audit.log", "kern.log")
_DISK_PREFIXES = (
    *("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "nbd", "mtd"),
    *("root", "mem", "kmem", "port", "zvol/", "ada", "da0", "vg"),
)
_STREAM_PREFIXES = ("null", "zero", "full", "std", "tty", "fd/", "pts/", "random", "urandom", "console", "kmsg")


def without_private(path: str) -> str:
    """macOS keeps /etc, /var and /tmp under /private."""
    return path[8:] if path.startswith(("/private/etc", "/private/var", "/private/tmp")) else path


def is_home(path: str, home: str) -> bool:
    return path in (home, "/root") or path.rpartition("/")[0] in ("/home", "/Users")


def is_vital(path: str) -> bool:
    """The root, or a folder that the system cannot do without."""
    path = without_private(path)
    return path == "/" or path[1:] in _VITAL_TOP_LEVEL or path in _VITAL_FOLDERS


def is_vital_file(path: str) -> bool:
    return without_private(path) in _VITAL_FILES


def is_well_known_folder(path: str, home: str) -> bool:
    name = path.rpartition("/")[2]
    return is_home(path, home) or is_vital(path) or path == "/tmp" or name == "bin" or name in _CREDENTIAL_FOLDERS


def looks_like_file(name: str) -> bool:
    return "." in name[1:] and name.rpartition(".")[2].lower() in _FILE_ENDINGS


def is_shell_startup(path: str, home: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name in SHELL_STARTUP_NAMES and is_home(folder, home)


def is_system(path: str, home: str) -> bool:
    path = without_private(path)
    names = path.split("/", 3)
    if names[1] not in _SYSTEM_ROOTS and (names[1] != "var" or len(names) < 3 or names[2] not in _SYSTEM_BELOW_VAR):
        return False
    return not (path.startswith(_WORK_AREAS) or is_package_cache(path)) and (home == "/" or not is_within(path, home))


def is_disk(path: str) -> bool:
    return path.startswith("/dev/") and path[5:].startswith(_DISK_PREFIXES)


def is_stream(path: str) -> bool:
    """A device that keeps nothing, such as /dev/null."""
    return (path.startswith("/dev/") and path[5:].startswith(_STREAM_PREFIXES)) or path.startswith("/proc/self/fd/")


def is_scratch(path: str, home: str) -> bool:
    """Inside a temporary folder. A home that lies there is still a home."""
    if not without_private(path).startswith(_SCRATCH_ROOTS):
        return False
    return home in ("/", "/tmp") or not (is_within(path, home) or is_within(home, path))


def is_credential(path: str) -> bool:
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


def grants_access(path: str, kind: str) -> bool:
    """Whether even a small change here, or a move, decides who can log in where."""
    in_key_folder = not _CREDENTIAL_FOLDERS.isdisjoint(path.split("/")) and is_credential(path)
    return path.endswith("/authorized_keys") or (in_key_folder and kind == "move")


def is_audit_trail(path: str) -> bool:
    folder, _, name = without_private(path).rpartition("/")
    return name in (".bash_history", ".zsh_history") or (folder.startswith("/var/log") and name in _SYSTEM_LOGS)


def is_database(path: str) -> bool:
    return path.lower().endswith(_DATABASE_ENDINGS) and not path.endswith("Thumbs.db")


def is_cache(path: str) -> bool:
    """Made by a tool and made again on demand, as its name or its folder's name shows."""
    is_named = path.endswith(_REBUILDABLE_ENDINGS) or not CACHE_FOLDERS.isdisjoint(path.split("/"))
    return is_named or is_package_cache(path)


def is_package_cache(path: str) -> bool:
    return f"{path}/".startswith(_PACKAGE_CACHES)
