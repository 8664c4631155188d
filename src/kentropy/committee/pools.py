"""The documents, sentences or tokens that are still to be labelled, and where each is in its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kentropy.committee.corpus import Document
from kentropy.committee.ranking import Scored, score_documents, score_tokens
from kentropy.runtime.errors import InputError


@dataclass(frozen=True)
class Pool:
    """`parts` are documents or else sentences, with the `numbers` that those have in their documents.

    A labelled document is `left_out`. A sentence that `repeats` a labelled one stays, and scores 0.
    """

    unit: str
    parts: list[Document]
    numbers: list[int]
    repeats: list[bool]
    left_out: int

    @classmethod
    def of(cls, documents: Sequence[Document], labelled: Sequence[Document], unit: str | None) -> Self:
        """A single document leaves only its sentences to rank."""
        unit = unit or ("document" if len(documents) > 1 else "sentence")

        def split(document: Document) -> list[Document]:
            return [document] if unit == "document" else document.sentences()

        done = {tuple(document.tokens) for document in labelled}
        left = [document for document in documents if tuple(document.tokens) not in done]
        if not left:
            raise InputError("every document of the pool is among the labelled ones")
        numbers, parts = zip(
            *(entry for document in left for entry in enumerate(split(document), 1)), strict=True
        )
        known = {tuple(part.tokens) for document in labelled for part in split(document)}
        repeats = [tuple(part.tokens) in known for part in parts]
        return cls(unit, list(parts), list(numbers), repeats, len(documents) - len(left))

    def scored(self, labelled: Sequence[Document], **training: Any) -> Scored:
        """`training` goes to `score_documents`."""
        places: dict[str, list[Any]] = {"document": [part.name for part in self.parts]}
        if self.unit != "document":
            places["sentence"] = self.numbers
        lengths = [len(part.tokens) for part in self.parts]
        if self.unit != "item":
            places["line"] = [part.line for part in self.parts]
            scores = np.where(self.repeats, 0.0, score_documents(labelled, self.parts, **training))
            return Scored(self.unit, places, lengths, scores, [part.text for part in self.parts])
        places = {
            name: [value for value, length in zip(values, lengths, strict=True) for _ in range(length)]
            for name, values in places.items()
        }
        places["line"] = [line for part in self.parts for line in part.lines]
        places["token"] = tokens = [token for part in self.parts for token in part.tokens]
        scores = np.where(
            np.repeat(self.repeats, lengths), 0.0, score_tokens(labelled, self.parts, **training)
        )
        return Scored("item", places, [1] * len(tokens), scores, tokens)
