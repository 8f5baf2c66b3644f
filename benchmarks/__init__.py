"""Each module measures one budget. `python -m benchmarks` runs them all."""

from shellhook.core import start_up

start_up.hasten()  # what is timed in this process must run as it does in the product's own
