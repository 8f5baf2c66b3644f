"""Prints every budget, with the peers that are installed: python -m benchmarks [CORPUS]."""

import sys
from pathlib import Path

from benchmarks import ask, corpus, evidence, hook, intents, peers, scaling, shell, undo
from benchmarks.common import report

corpus_path = Path(sys.argv[1]) if sys.argv[1:] else None
report([("What", "Measured", "Target")])
for benchmark in (shell, hook, evidence, undo, ask, intents, scaling):
    report(benchmark.measure())
if corpus_path:
    report(corpus.measure(corpus_path))
report(peers.measure(corpus_path))
