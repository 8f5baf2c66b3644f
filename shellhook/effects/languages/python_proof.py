"""Proves that inline Python only reads: it uses no module, built-in or attribute but those listed here."""

import ast
import builtins
import os
import sys
import warnings

from shellhook.effects.calls.invocation import Invocation
from shellhook.syntax import marks


def _word_set(written: str) -> frozenset[str]:
    return frozenset(written.split())


_MODULES = _word_set(
    "sys os json re math collections itertools datetime decimal statistics textwrap glob hashlib base64 ast csv"
)
_HARMLESS_BUILT_INS = _word_set(
    """abs all any ascii bin bool bytes chr dict dir divmod enumerate exit filter float format frozenset hash hex id
    hasattr input int isinstance iter len list map max min next object oct ord pow print range repr reversed round set
    slice sorted str sum tuple type zip Exception __name__"""
)
_OTHER_BUILT_INS = frozenset({*vars(builtins), "help", "license", "credits"}) - _HARMLESS_BUILT_INS
_OS_ATTRIBUTES = _word_set("path listdir walk getcwd sep stat lstat")
# On whatever those modules can give, none of these changes anything outside the process.
_ATTRIBUTES = _word_set(
    """stdin stdout stderr argv exit version version_info platform buffer read readline readlines write flush close
    load loads dump dumps JSONDecodeError get keys values items setdefault update append extend insert pop add sort
    copy index count most_common Counter defaultdict OrderedDict deque chain groupby islice product combinations split
    rsplit splitlines join strip lstrip rstrip replace lower upper title startswith endswith find rfind partition
    rpartition removeprefix removesuffix format encode decode ljust rjust center zfill isdigit isalpha isspace hex
    fromhex compile search match fullmatch findall finditer sub escape group groups groupdict start end span I S M
    IGNORECASE DOTALL MULTILINE datetime date timedelta timezone utc now fromtimestamp fromisoformat isoformat
    strftime strptime timestamp total_seconds Decimal quantize floor ceil sqrt log pi mean median dedent indent
    shorten glob exists isfile isdir basename dirname splitext expanduser abspath realpath getsize getmtime md5 sha1
    sha256 hexdigest b64encode b64decode __name__ parse literal_eval reader DictReader st_size st_mtime st_ctime
    st_birthtime st_mode st_ino"""
)


def only_reads(run: Invocation, code: str) -> bool:
    """Return whether the code is proven to change nothing."""
    if not marks.is_known(code) or not has_real_library(run):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(marks.without_globs(code))
        # On standard input, a `coding` comment can turn the same bytes into other code.
        first_lines = "".join(code.split("\n", 2)[:2])
        return "coding" not in first_lines.partition("#")[2] and _is_harmless(tree)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return False


def has_real_library(run: Invocation) -> bool:
    """Return whether imports surely give the standard library. A `json.py` in the working folder would come first."""
    if not run.call.program.startswith("python") or not run.walker.request.reads_disk or run.scope.host or not run.cwd:
        return False
    try:
        names = [name for name in os.listdir(run.cwd) if name.partition(".")[0] in sys.stdlib_module_names]
    except FileNotFoundError:
        return True
    except (OSError, ValueError):
        return False
    files = [name for name in names if name.endswith((".py", ".pyc", ".so"))]
    packages = [name for name in names if name != "test" and os.path.exists(f"{run.cwd}/{name}/__init__.py")]
    return not (files or packages)


def _is_harmless(node: ast.AST) -> bool:
    if isinstance(node, ast.Import):
        return all(alias.name in _MODULES and not (alias.name == "os" and alias.asname) for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        return node.module in _MODULES - {"os"} and all(alias.name in _ATTRIBUTES for alias in node.names)
    if isinstance(node, ast.Name):
        is_special = node.id.startswith("__") and node.id != "__name__"
        return node.id.endswith("Error") or not (node.id in _OTHER_BUILT_INS or node.id == "os" or is_special)
    if isinstance(node, ast.Attribute):
        is_of_os = isinstance(node.value, ast.Name) and node.value.id == "os"
        return node.attr in _OS_ATTRIBUTES if is_of_os else node.attr in _ATTRIBUTES and _is_harmless(node.value)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "open":
        return _opens_to_read(node) and all(map(_is_harmless, (*node.args, *node.keywords)))
    if isinstance(node, ast.ClassDef | ast.Match):  # these can reach attributes without naming them
        return False
    return all(_is_harmless(child) for child in ast.iter_child_nodes(node))


def _opens_to_read(call: ast.Call) -> bool:
    modes = [*call.args[1:], *(each.value for each in call.keywords if each.arg not in ("encoding", "errors"))]
    is_spread = any(isinstance(argument, ast.Starred) for argument in call.args)
    return not is_spread and all(isinstance(mode, ast.Constant) and mode.value in ("r", "rb", "rt") for mode in modes)
