"""Among blocks of rows, such as days, a timestamp says which block a row is in, and not what it is like."""

from dataclasses import replace
from typing import Any

from kentropy.runtime.arrays import Floats
from kentropy.tables import uses
from kentropy.tables.encode import Encoding, features
from kentropy.tables.frames import as_table


def undated(source: Any, matrix: Floats, encoding: Encoding) -> tuple[Floats, Encoding]:
    """The `features` of a table or frame again, without its dates, unless it has nothing else."""
    dates = [use.name for use in encoding.measured if use.kind == uses.DATE]
    if len(dates) in (0, len(encoding.measured)):
        return matrix, encoding
    given = as_table(source).options
    options = replace(given, ignore=(*given.ignore, *dates))
    return features(source, mark_blanks=encoding.placeholders is not None, options=options)
