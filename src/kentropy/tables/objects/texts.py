"""Texts, one a line or in a table's column."""

from collections.abc import Sequence
from typing import Any

from kentropy.kernels.texts import SentenceEmbedding, Tfidf, words
from kentropy.runtime.errors import InputError
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.request import Request, text_sample
from kentropy.tables.table import Table


def load_texts(request: Request) -> Dataset:
    kernel = request.kernel()
    if request.is_plain_lines:
        table, _ = request.lines("text")
        names, source = table.names, "one a line"
    else:
        table = request.table()
        names = table.chosen(request.columns)
        if request.columns is None:
            names = [max(names, key=lambda name: _vocabulary_size(table, name))]
            if not any(letter.isalpha() for text in table.texts(names[0]) for letter in text):
                raise InputError(f"no column of {request.path} holds words; name one with --columns")
        source = ", ".join(names)
    texts = texts_of(table, names)
    objects: Any
    if isinstance(kernel, SentenceEmbedding):
        objects, method = kernel.embed(texts), kernel.model
    else:
        assert isinstance(kernel, Tfidf)
        (objects, kernel), method = kernel.vectorise(texts), "TF-IDF"
    description = [f"texts, by {method}: {source}"]
    if blanks := texts.count(""):
        description.append(f"{blanks:,} blank text(s) count as copies of one text")
    return Dataset.of(objects, kernel, table, description, columns=names)


def texts_of(table: Table, names: Sequence[str]) -> list[str]:
    return ["\n".join(parts).strip() for parts in zip(*map(table.texts, names), strict=True)]


def _vocabulary_size(table: Table, name: str) -> tuple[bool, int]:
    """Ranks columns as texts: those of several words first, then by how many different words they use."""
    texts = [[word for word in words(text) if word.isalpha()] for text in text_sample(table, name)]
    return sum(map(len, texts)) > 1.5 * sum(map(bool, texts)), len({word for text in texts for word in text})
