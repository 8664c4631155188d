"""The documents, sentences or tokens that are still to be labelled, and where each is in its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from kentropy.committee.corpus import Document
from kentropy.committee.ranking import Scored, score_documents, score_tokens
from kentropy.runtime.errors import InputError


@dataclass(frozen=True)
class Pool:
    """`parts` are documents or else sentences, with the `numbers` that those have in their documents."""

    unit: str
    parts: list[Document]
    numbers: list[int]
    left_out: int

    @classmethod
    def of(cls, documents: Sequence[Document], labelled: Sequence[Document], unit: str | None) -> Self:
        """Without the parts that are labelled already. One document leaves only its sentences to rank."""
        unit = unit or ("document" if len(documents) > 1 else "sentence")

        def split(document: Document) -> list[Document]:
            return [document] if unit == "document" else document.sentences()

        done = {tuple(part.tokens) for document in labelled for part in split(document)}
        numbered = [entry for document in documents for entry in enumerate(split(document), 1)]
        left = [(number, part) for number, part in numbered if tuple(part.tokens) not in done]
        pool = cls(
            unit, [part for _, part in left], [number for number, _ in left], len(numbered) - len(left)
        )
        if not left:
            raise InputError(f"every {pool.part} of the pool is among the labelled ones")
        return pool

    @property
    def part(self) -> str:
        return "document" if self.unit == "document" else "sentence"

    def scored(self, labelled: Sequence[Document], **training: Any) -> Scored:
        """`training` goes to `score_documents`."""
        places: dict[str, list[Any]] = {"document": [part.name for part in self.parts]}
        if self.unit != "document":
            places["sentence"] = self.numbers
        lengths = [len(part.tokens) for part in self.parts]
        if self.unit != "item":
            places["line"] = [part.line for part in self.parts]
            scores = score_documents(labelled, self.parts, **training)
            return Scored(self.unit, places, lengths, scores, [part.text for part in self.parts])
        places = {
            name: [value for value, length in zip(values, lengths, strict=True) for _ in range(length)]
            for name, values in places.items()
        }
        places["line"] = [line for part in self.parts for line in part.lines]
        places["token"] = tokens = [token for part in self.parts for token in part.tokens]
        return Scored(
            "item", places, [1] * len(tokens), score_tokens(labelled, self.parts, **training), tokens
        )
