"""Each module measures one budget. `python -m benchmarks` runs them all."""

import gc

from shellhook import launch

gc.set_threshold(launch.OBJECTS_BETWEEN_COLLECTIONS)  # what is timed in this process must run as in the product's own
