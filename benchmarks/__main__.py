"""Prints every budget, with the peers that are installed: python -m benchmarks [FOLDER OF CORPORA]."""

import sys
from pathlib import Path

from benchmarks import ask, commands, corpus, evidence, hook, intents, month, peers, scaling, shell, traffic, undo
from benchmarks.common import report

corpora = Path(sys.argv[1]) if sys.argv[1:] else None
report([("What", "Measured", "Target")])
for benchmark in (shell, hook, evidence, undo, month, ask, commands, intents, scaling):
    report(benchmark.measure())
if corpora:
    report(corpus.measure(corpora))
    report(traffic.measure(corpora))
report(peers.measure(corpora))
