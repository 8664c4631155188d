"""The one size limit of the baselines: on the largest table that a method holds."""

from kentropy.runtime.errors import InputError

MOST_ENTRIES = 1 << 29


def check_table(what: str, rows: int, columns: int, advice: str = "choose fewer rows") -> None:
    if rows * columns > MOST_ENTRIES:
        raise InputError(
            f"{what} needs a table of {rows:,} × {columns:,} numbers, and the limit is "
            f"{MOST_ENTRIES:,} (4.3 GB): {advice}"
        )
