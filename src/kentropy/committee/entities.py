"""Entity tags, the spans that they mark, and F1 over those spans."""

import re
from collections.abc import Iterable, Sequence

from kentropy.runtime.errors import InputError

OUTSIDE = "O"
_PREFIXED = re.compile(r"([BIESLU])(?:[-_](.+))?")


def is_entity_tag(label: str) -> bool:
    """Whether `label` belongs to the IOB, BIOES or BILOU notation."""
    return label == OUTSIDE or _PREFIXED.fullmatch(label) is not None


def split_tag(label: str) -> tuple[str, str]:
    """A tag's prefix and type. A bare type such as PER counts as I-PER."""
    prefixed = _PREFIXED.fullmatch(label)
    if prefixed:
        return prefixed[1], prefixed[2] or ""
    return (OUTSIDE, "") if label == OUTSIDE else ("I", label)


def entity_spans(labels: Sequence[str], sentence_starts: Iterable[int]) -> set[tuple[int, int, str]]:
    """(first token, last token + 1, type) of each entity. As in CoNLL scoring, a stray I- tag begins one."""
    breaks = set(sentence_starts)
    parts = {label: split_tag(label) for label in set(labels)}
    spans: list[tuple[int, int, str]] = []
    open_type = None
    for position, label in enumerate(labels):
        prefix, kind = parts[label]
        if prefix in "IEL" and kind == open_type and position not in breaks:
            spans[-1] = spans[-1][0], position + 1, kind
        elif prefix != OUTSIDE:
            spans.append((position, position + 1, kind))
        open_type = kind if prefix in "BI" else None
    return set(spans)


def entity_f1(true: Sequence[str], predicted: Sequence[str], sentence_starts: Sequence[int]) -> float:
    """Micro-averaged F1, in which an entity counts only with its exact span and type."""
    expected, found = entity_spans(true, sentence_starts), entity_spans(predicted, sentence_starts)
    if not expected:
        raise InputError("entity F1 is undefined: the test documents have no entities")
    return 2 * len(expected & found) / (len(expected) + len(found))
