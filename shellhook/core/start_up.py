"""What makes a fresh process of ours start and end sooner."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_seldom() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # importing makes many objects, and next to no garbage
    atexit.register(gc.freeze)  # nor is there any point in looking for it on the way out
