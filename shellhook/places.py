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
        *(".vite", ".docusaurus", ".zig-cache", ".ccache", ".stack-work", "CMakeFiles", "playwright-report"),
    }
)
BUILD_FOLDERS = frozenset(
    {
        *("build", "_build", "dist", "target", "out", "obj", "coverage", "test-results", "venv", "Pods", "_site"),
        *(".output", "tmp", ".tmp", ".cache"),
    }
)
_CATCH_ALL_FOLDERS = frozenset({"out", "tmp", ".tmp", ".cache"})  # results and drafts are put in these as well
_BUILT_ENDINGS = frozenset(
    {
        *("js", "mjs", "cjs", "map", "css", "html", "wasm", "woff", "woff2", "ttf", "ico", "rsc", "webmanifest"),
        *("o", "obj", "a", "so", "d", "dylib", "dll", "lib", "exe", "pdb", "class", "jar", "war", "whl", "vsix"),
        *("aux", "toc", "log", "pid", "sock", "lock", "tmp", "cache", "stamp", "ninja", "cmake", "gcda", "gcno"),
    }
)
_WORK_ENDINGS = frozenset(
    {
        *("ckpt", "pt", "pth", "safetensors", "gguf", "onnx", "h5", "hdf5", "keras", "pkl", "joblib", "npy", "npz"),
        *("csv", "tsv", "parquet", "feather", "arrow", "jsonl", "mat", "rds", "rdata", "ipynb", "dump", "bak", "patch"),
        *("doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "psd", "blend", "sketch", "fig", "md"),
    }
)
_USER_CACHES = ("/.cache", "/Library/Caches", "/.npm/_cacache", "/.npm/_npx", "/.cargo/registry", "/go/pkg/mod")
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
_MORE_SECRET_NAMES = frozenset(
    {".envrc", ".npmrc", ".dev.vars", ".s3cfg", ".boto", ".dockercfg", "credentials", "rclone.conf", "token", "environ"}
)
_MORE_SECRET_ENDINGS = (".env", ".ppk", ".p8", ".token", ".secret", ".secrets", "_rsa", "_ecdsa", "_ed25519")
_SECRET_FOLDERS = ("/run/secrets/", "/wireguard/", "/ssl/private/")
# Files that often hold one, so that their content decides.
_SUSPECT_WORDS = (
    "secret",
    "credential",
    "creds",
    "token",
    "passw",
    "apikey",
    "api_key",
    "api-key",
    "private",
    "account",
)
_SUSPECT_ENDINGS = (
    *(".tfvars", ".tfstate", ".ovpn", ".kubeconfig", ".nmconnection", "auth.json", "key.json", "keys.json", "_history"),
    *(
        "/gh/hosts.yml",
        "/.m2/settings.xml",
        "/.gradle/gradle.properties",
        ".yarnrc.yml",
        ".terraformrc",
        ".claude.json",
    ),
    *("wp-config.php", "wpa_supplicant.conf", "/.histfile", ".mcp.json", "local.settings.json"),
)
_SETTINGS_ENDINGS = ("", "json", "yml", "yaml", "toml", "ini", "cfg", "conf", "txt", "properties", "xml", "csv")
_NEVER_SECRET = frozenset(
    {
        *("py", "js", "jsx", "mjs", "ts", "tsx", "go", "rs", "rb", "c", "h", "cc", "cpp", "java", "kt", "swift", "cs"),
        *("php", "vue", "md", "rst", "html", "css", "lock", "png", "jpg", "svg"),
    }
)
_COPY_ENDINGS = ("bak", "backup", "old", "orig", "save", "swp", "prev", "copy")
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
    folder = path.rpartition("/")[0]
    return path in (home, "/root") or folder in ("/home", "/Users") or _windows_path(folder) == "/users"


def _windows_path(path: str) -> str:
    """Return what follows the drive in a path as WSL mounts it, such as "/users" for /mnt/c/Users; else ""."""
    return path[6:].lower() if path.startswith("/mnt/") and path[5:6].isalpha() and path[6:7] == "/" else ""


def is_vital(path: str) -> bool:
    """The root, or a folder that the system cannot do without."""
    path = without_private(path)
    is_of_windows = path == "/mnt/c" or _windows_path(path) in ("/users", "/windows", "/program files")
    return path == "/" or path[1:] in _VITAL_TOP_LEVEL or path in _VITAL_FOLDERS or is_of_windows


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


def original_name(path: str) -> str:
    """`nginx.conf` for `nginx.conf.bak`, and `app.log` for `app.log.1`."""
    name, dot, ending = path.rpartition(".")
    if ending == "gz" and name.rpartition(".")[2].isdecimal():
        name, dot, ending = name.rpartition(".")
    is_copy = ending.isdecimal() or ending.lower().rstrip("0123456789-") in _COPY_ENDINGS
    return name if dot and is_copy and name[-1:] not in ("", "/") else path.removesuffix("~")


def is_secret(path: str) -> bool:
    """Named as a file that is there to hold secrets, or as a copy of one."""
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
    """By its name. A secret may stray into such a file."""
    name = path.rpartition("/")[2].lower()
    return may_match_secret(name) or "config" in name or "settings" in name


def may_match_secret(pattern: str) -> bool:
    """`*.go` cannot."""
    return pattern.rpartition(".")[2] not in _NEVER_SECRET


def may_hold_secret(path: str) -> bool:
    """Whether the content of a file, or of a folder, is worth a look before it is shown. The path may be relative."""
    if path.rpartition(".")[2] in _NEVER_SECRET and not path.endswith("wp-config.php"):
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


def user_cache(path: str, home: str) -> str:
    """The folder in a home that is set aside for caches and holds the path; empty if there is none."""
    return next((home + folder for folder in _USER_CACHES if is_within(path, home + folder)), "")


def looks_built(path: str, build: str) -> bool:
    """Whether a file in a folder with a build's name is of a kind that builds make: `out/model.ckpt` is not."""
    folders, _, name = path[len(build) :].lower().rpartition("/")
    ending = name.rpartition(".")[2]
    if name.endswith(".d.ts") or "/cache" in folders or name.startswith(("readme", "license", "changelog")):
        return True
    if build.rpartition("/")[2] in _CATCH_ALL_FOLDERS:
        return ending in _BUILT_ENDINGS
    return ending not in _WORK_ENDINGS
