"""What fails a run once everything that could be written has been."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from kentropy.store.samples import read_description


def failures(results: Iterable[str]) -> Iterator[str]:
    """The data sets that were left out and the claims that fail, among these files."""
    for path in map(Path, results):
        if path.suffix == ".npz" and "error" in (sample := read_description(path)):
            yield f"Data set {sample['name']} was left out: {sample['error']}"
        elif path.name == "claims.csv" and path.exists():
            with path.open(encoding="utf-8", newline="") as stream:
                yield from (
                    f"Claim fails: {row['claim']} (expected {row['expected']}, measured {row['measured']})"
                    for row in csv.DictReader(stream)
                    if row["verdict"] == "fails"
                )
