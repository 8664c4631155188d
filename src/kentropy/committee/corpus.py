"""Documents, and a collection of them as arrays with one entry a token."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.errors import InputError


@dataclass(frozen=True)
class Document:
    """Tokens with their labels, if known. `lines` has each token's line in its file, if it has one."""

    name: str
    tokens: Sequence[str]
    labels: Sequence[str] | None = None
    sentence_starts: Sequence[int] = (0,)
    lines: Sequence[int] = ()

    def __post_init__(self) -> None:
        if isinstance(self.tokens, str) or len(self.tokens) == 0:
            raise InputError(f"document {self.name!r} needs a list of at least one token")
        if self.labels is not None and len(self.labels) != len(self.tokens):
            raise InputError(
                f"document {self.name!r} has {len(self.tokens)} tokens but {len(self.labels)} labels"
            )

    @property
    def text(self) -> str:
        return " ".join(self.tokens)

    @property
    def line(self) -> int:
        """Where the document begins."""
        return self.lines[0] if self.lines else 1

    def sentences(self) -> list["Document"]:
        """Each sentence as a document of its own, under this one's name."""
        parts = starmap(slice, pairwise(sorted({0, *self.sentence_starts, len(self.tokens)})))
        return [
            Document(self.name, self.tokens[part], self.labels and self.labels[part], lines=self.lines[part])
            for part in parts
        ]


def number(values: Iterable[Hashable]) -> Indices:
    """Equal values get equal numbers, counting from 0 in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.intp)


class Corpus:
    """All that can be known about the tokens without their labels. `embed` gives words their vectors."""

    def __init__(
        self, documents: Sequence[Document], embed: Callable[[list[str]], Floats] | None = None
    ) -> None:
        self.documents = documents
        self.lengths = np.array([len(document.tokens) for document in documents])
        self._offsets = np.cumsum(self.lengths) - self.lengths
        tokens = [token for document in documents for token in document.tokens]
        self.starts_sentence = np.zeros(len(tokens), dtype=bool)
        for offset, document in zip(self._offsets, documents, strict=True):
            self.starts_sentence[offset + np.array([0, *document.sentence_starts])] = True
        self.sentences = np.cumsum(self.starts_sentence) - 1

        forms, spellings = number(tokens), list(dict.fromkeys(tokens))
        self.words = number(spelling.lower() for spelling in spellings)[forms]
        self.vectors = embed(list(dict.fromkeys(map(str.lower, spellings)))) if embed else None
        self.endings = number((spelling[:1].isupper(), spelling[-3:].lower()) for spelling in spellings)[
            forms
        ]
        self.shapes = np.array([_shape(spelling) for spelling in spellings], dtype=np.float32)[forms]
        self.frequencies = np.bincount(self.words)[self.words]
        self.capital_shares = self._capital_shares(np.array([own[:1].isupper() for own in spellings])[forms])

    def positions(self, documents: Sequence[int] | Indices) -> Indices:
        """Where those documents' tokens lie in the arrays."""
        return np.concatenate([self._offsets[own] + np.arange(self.lengths[own]) for own in documents])

    def labels(self, documents: Sequence[int] | Indices) -> list[str]:
        """Those documents' labels, end to end."""
        labels: list[str] = []
        for document in (self.documents[own] for own in documents):
            if document.labels is None:
                raise InputError(f"document {document.name!r} has no labels")
            labels.extend(document.labels)
        return labels

    def _capital_shares(self, capitalised: Mask) -> Floats:
        """How often each token's word has a capital in mid-sentence, which marks unseen names."""
        inner = ~self.starts_sentence
        capitals, occurrences = np.bincount(self.words, capitalised & inner), np.bincount(self.words, inner)
        return ((capitals + 0.25) / (occurrences + 1))[self.words]


def _shape(token: str) -> int:
    """Punctuation, number, lower, mixed, title or upper case, in order so that one split finds names."""
    if token[:1].isupper():
        return 6 if token.isupper() else 5
    if any(character.isdigit() for character in token):
        return 2
    if any(character.isalpha() for character in token):
        return 4 if any(character.isupper() for character in token) else 3
    return 1
