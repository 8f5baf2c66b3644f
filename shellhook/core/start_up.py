"""What makes a fresh process of ours start and end sooner."""

import atexit
import gc
import marshal
import posix  # `os` would be imported in the slow way
import sys
from _frozen_importlib import ModuleSpec  # `importlib` would bring `warnings`
from _frozen_importlib_external import MAGIC_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_ABOVE_PACKAGE = __file__.rsplit("/", 3)[0]
_COMPILED = f"%s/__pycache__/%s.{sys.implementation.cache_tag}.pyc"
_HEADER_BYTES = 16


def hasten() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # importing makes many objects, and next to no garbage
    atexit.register(gc.freeze)  # nor is there any point in looking for it on the way out
    sys.meta_path.insert(0, _OwnModules())


class _OwnModules:
    """Loads our modules from Python's own bytecode files, for half of what its search and loader cost.

    A file that is missing or outdated is left to Python, which compiles it for the next time.
    """

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not name.startswith("shellhook."):
            return None
        path = f"{_ABOVE_PACKAGE}/{name.replace('.', '/')}"
        is_package = posix.access(path + "/__init__.py", posix.F_OK)
        folder, stem = (path, "__init__") if is_package else path.rsplit("/", 1)
        spec = ModuleSpec(name, self, origin=f"{folder}/{stem}.py")  # type: ignore[arg-type]
        spec.submodule_search_locations = [folder] if is_package else None
        try:
            source = posix.stat(f"{folder}/{stem}.py")
            compiled = _read(_COMPILED % (folder, stem))
            if compiled.startswith(_header(source)):
                spec.loader_state = marshal.loads(compiled[_HEADER_BYTES:])
        except (OSError, EOFError, ValueError):
            pass
        return spec if spec.loader_state else None

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: "ModuleType") -> None:
        spec: ModuleSpec = module.__spec__  # type: ignore[assignment]
        code, spec.loader_state, module.__file__ = spec.loader_state, None, spec.origin
        exec(code, module.__dict__)


def _read(path: str) -> bytes:
    descriptor = posix.open(path, posix.O_RDONLY)
    try:
        return posix.read(descriptor, posix.fstat(descriptor).st_size)
    finally:
        posix.close(descriptor)


def _header(source: posix.stat_result) -> bytes:
    """PEP 552: no flags, then the source's time and size."""
    fields = (0, int(source.st_mtime) & 0xFFFFFFFF, source.st_size)
    return MAGIC_NUMBER + b"".join([field.to_bytes(4, "little") for field in fields])
