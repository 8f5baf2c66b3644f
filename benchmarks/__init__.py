"""Each module measures one budget. `python -m benchmarks` runs them all."""
