"""Decides from the table of claims whether a run passes."""

import csv
from collections import Counter
from pathlib import Path


def summarise(path: str | Path) -> tuple[str, bool]:
    """The count of each verdict with a line for each failure, and whether there is none."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    counts = Counter(row["verdict"] for row in rows)
    lines = [f"Claims: {counts['holds']} hold, {counts['differs']} differ, {counts['fails']} fail."]
    lines += [
        "FAILS: {claim}. Expected {expected} ± {tolerance}, measured {measured}: {evidence}".format(**row)
        for row in rows
        if row["verdict"] == "fails"
    ]
    return "\n".join(lines) + "\n", not counts["fails"]
