"""What makes a fresh process of ours start and end sooner."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from _frozen_importlib import ModuleSpec  # `importlib.machinery` would import `warnings`
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _OwnModules:
    """Python's finder lists each folder, and tries several names for each module. Loading them stays its job."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith("shellhook.")):
            return None
        stem = f"{path[0]}/{name.rpartition('.')[2]}"
        is_package = not os.access(stem + ".py", os.F_OK)
        file = stem + "/__init__.py" if is_package else stem + ".py"
        if is_package and not os.access(file, os.F_OK):
            return None
        spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
        spec.has_location, spec.submodule_search_locations = True, [stem] if is_package else None
        return spec


def hurry() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # importing makes many objects, and next to no garbage
    atexit.register(gc.freeze)  # nor is there any point in looking for it on the way out
    sys.meta_path.insert(0, _OwnModules())
