"""What fails a run once everything that could be written has been."""

import csv
from collections.abc import Sequence
from pathlib import Path

from kentropy.datasets.samples import read_description


def failures(sample_files: Sequence[str], claims_files: Sequence[str]) -> list[str]:
    descriptions = map(read_description, sample_files)
    found = [f"Data set {it['name']} was left out: {it['error']}" for it in descriptions if "error" in it]
    for path in claims_files:
        with Path(path).open(encoding="utf-8", newline="") as stream:
            found += [
                f"Claim fails: {row['claim']} (expected {row['expected']}, measured {row['measured']})"
                for row in csv.DictReader(stream)
                if row["verdict"] == "fails"
            ]
    return found
