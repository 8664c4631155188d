"""One feature, or its peer, in a process of its own: `python -m benchmarks.one_call SIDE FEATURE PATH N`.

Prints the time and memory of a later call, and the seconds spent on anything after the first.
SIDE is "ours" or "peer", followed by " once" for the first call alone.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.features import FEATURES


def main(side: str, feature_number: str, path: str, n: str) -> None:
    feature = FEATURES[int(feature_number)]
    work = feature.work if side.startswith("ours") else feature.peer.work
    call = partial(work, feature.source.load(Path(path)), int(n))
    if side.startswith("peer") and feature.peer.prepared:
        call = call()
    start = time.perf_counter()
    call()
    first_done = time.perf_counter()
    if side.endswith("once"):
        return

    from benchmarks.harness import peak_mb, timed

    slow = side == "peer" and first_done - start > 4
    seconds = first_done - start if slow else timed(call, 9, 0.3, warm=False).seconds
    memory = peak_mb(call) if side == "ours" else None
    print(json.dumps([seconds, memory, time.perf_counter() - first_done]))


main(*sys.argv[1:])
