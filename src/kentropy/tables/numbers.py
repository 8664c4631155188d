"""Numbers as people type them: decimal commas, grouped thousands, currency signs and units."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.tables.names import fold

# In folded form. The first set means "no value" anywhere; a word of the second can also be a category.
BLANKS = frozenset(
    {"", "na", "n/a", "nan", "nat", "null", "<na>", "\\n", "?"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
NO_NUMBER = BLANKS | {"none", "nil", "missing", "unknown", "n.a.", "n.d.", "nd", "-", "--", ".", ".."}

_NUMBER = re.compile(
    r"(?P<before>[-+(]?[$€£¥₹]? ?[-+]?)"
    r"(?P<digits>\d(?:[\d.,']| (?=\d{3}))*|[.,]\d+)(?P<exponent>e[-+]?\d+)?"
    r"(?P<minus>-)? ?(?P<unit>[^\d\s()+,.-][^\d\s()]{0,7})?\)?"
)
_SPELLINGS = {
    point: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{2,3}})*[{group} ']\d{{3}})(?:[{point}]\d*)?")
    for point, group in (".,", ",.")
}
_TO_SHAPE = str.maketrans("23456789", "11111111")
_LONGEST_NUMBER = 400
_TO_PLAIN = {point: str.maketrans(point, ".", f"{group} '") for point, group in (".,", ",.")}


def _parts(text: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(fold(text))


def possible_marks(text: str) -> str:
    """The decimal marks under which the text is a number: none, one, or both as for 12 and 1,234."""
    return _marks_of_shape(text[:_LONGEST_NUMBER].translate(_TO_SHAPE))


@lru_cache(maxsize=4096)
def _marks_of_shape(shape: str) -> str:
    parts = _parts(shape)
    return "".join(mark for mark, form in _SPELLINGS.items() if parts and form.fullmatch(parts["digits"]))


def evident_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that most of the first texts to need one agree on, if any does."""
    votes = Counter(islice((marks for marks in map(possible_marks, texts) if len(marks) == 1), 5))
    return votes.most_common(1)[0][0] if votes else None


def parse_numbers(texts: list[str], mark: str) -> Floats:
    """NaN where a text is no number, or is in another unit than most."""
    values = np.full(len(texts), np.nan)
    units = np.full(len(texts), "", dtype=object)
    for place, parts in enumerate(map(_parts, texts)):
        if parts and _SPELLINGS[mark].fullmatch(parts["digits"]):
            size = float(parts["digits"].translate(_TO_PLAIN[mark]) + (parts["exponent"] or ""))
            negative = "-" in parts["before"] or "(" in parts["before"] or parts["minus"]
            values[place] = -size if negative else size
            units[place] = parts["before"].strip("-+( ") + (parts["unit"] or "")
    usual = Counter(units[~np.isnan(values)]).most_common(1)
    if usual:
        values[(units != usual[0][0]) & (values != 0)] = np.nan
    return values
