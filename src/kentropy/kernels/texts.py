"""Texts, compared by their words or by a sentence-embedding model."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import copy
from functools import lru_cache
from itertools import count
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.cosine import Cosine
from kentropy.kernels.sequences import as_list
from kentropy.kernels.sparse import SparseSpace, hashed, tally
from kentropy.kernels.sparse_loops import Keys
from kentropy.progress import track
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.runtime.extras import require
from kentropy.runtime.threads import spans

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# A tokeniser adds no more than this many tokens of its own to a text.
_MARKER_TOKENS = 4

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words; emoji need none.
_SINGLES = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\u2600-\u27bf\U0001f300-\U0001faff"
)
# Vowel signs of Hebrew, Arabic and the Indic scripts belong to their word, though `\w` leaves them out.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(f"[{_SINGLES}]|(?:[^\\W{_SINGLES}]|[{_MARKS}])+")
# Lowers letters and blanks out separators. Bytes are translated several times faster than strings.
_ASCII_WORDS = bytes(code if _WORD.match(chr(code)) else ord(" ") for code in range(256)).lower()


def words(text: str) -> list[str]:
    """Runs of letters and digits, without case. In scripts that have no spaces, each character counts."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


class Tfidf(Kernel):
    """Laplace on the distance between TF-IDF vectors of length 1, which is √(2 − 2 cos).

    A word used t times in a text, and in f of M texts, weighs (1 + log t)(1 + log((1 + M)/(1 + f))).
    The kernel of a selection remembers f, so it scores other texts on the same terms.
    """

    def __init__(self, scale: float | None = None, *, tokens: Callable[[str], Iterable[str]] = words) -> None:
        super().__init__(scale)
        self.tokens = tokens
        self._rarities: tuple[Keys, Floats, float] | None = None

    def learn(self, objects: Any, weights: Any = None) -> Self:
        return self.vectorise(objects)[1]

    def vectorise(self, objects: Any, name: str = "X") -> tuple[SparseSpace, Self]:
        """The texts as vectors, and this kernel with the words' rarities fixed by the first texts it sees."""
        if isinstance(objects, SparseSpace):
            return objects, self
        texts = _as_texts(objects, name)
        vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        codes: list[int] = []
        ends = [0]
        for text in texts:
            codes.extend(map(vocabulary.__getitem__, self.tokens(text)))
            ends.append(len(codes))
        owners = np.repeat(np.arange(len(texts)), np.diff(ends))
        present, ranks = np.unique(hashed(vocabulary), return_inverse=True)
        owners, places, counts = tally(owners, ranks[np.fromiter(codes, np.intp, len(codes))])
        holders = np.bincount(places)

        learnt = copy(self)
        unseen = 1 + np.log1p(len(texts))
        known, rarities, unseen = learnt._rarities = self._rarities or (
            present,
            unseen - np.log1p(holders),
            unseen,
        )
        weights = np.full(len(present), unseen)
        _, here, there = np.intersect1d(present, known, assume_unique=True, return_indices=True)
        weights[here] = rarities[there]
        values = (1 + np.log(counts)) * weights[places]
        return SparseSpace.of_directions(owners, present[places], values, len(texts)), learnt

    def space(self, objects: Any, name: str = "X") -> Space:
        return self.vectorise(objects, name)[0]

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        space, learnt = self.vectorise(first)
        return space, learnt.space(second, "Y")


class SentenceEmbedding(Cosine):
    """`Cosine` on the embeddings of a sentence-transformers model, given by its name or folder.

    A text that is longer than the model reads is cut into passages, whose embeddings are averaged by length.
    """

    def __init__(self, model: str = DEFAULT_MODEL, scale: float | None = None) -> None:
        super().__init__(scale)
        self.model = str(model)

    def embed(self, objects: Any, name: str = "X") -> Floats:
        """One row a text. The result may stand in for the texts, so that they are embedded only once."""
        if _is_embedded(objects):
            return objects
        # A text's last digits depend on its batch, so each is embedded once and copies stay equal.
        places: dict[str, int] = {}
        rows = [places.setdefault(text, len(places)) for text in _as_texts(objects, name)]
        model, distinct, parts = _model(self.model), list(places), []
        with track("Embedding", len(distinct)) as advance:
            for span in spans(len(distinct), 512):
                parts.append(_embed_whole(model, distinct[span]))
                advance(len(parts[-1]))
        return np.vstack(parts)[rows]

    def space(self, objects: Any, name: str = "X") -> Space:
        return super().space(self.embed(objects, name), name)

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        if _is_embedded(first) or _is_embedded(second):
            return super().spaces(self.embed(first), self.embed(second, "Y"))
        first, second = _as_texts(first, "X"), _as_texts(second, "Y")
        both = self.space(first + second)
        return both.take(slice(0, len(first))), both.take(slice(len(first), len(both)))

    def __repr__(self) -> str:
        return f"SentenceEmbedding({self.model!r}, scale={self.scale!r})"


def _embed_whole(model: Any, texts: list[str]) -> Floats:
    passages = [_passages(model, text) for text in texts]
    vectors = model.encode([passage for own in passages for passage in own])
    lengths = [np.array([len(passage) or 1 for passage in own]) for own in passages]
    shares = np.concatenate([own / own.sum() for own in lengths]).astype(vectors.dtype)
    return np.add.reduceat(vectors * shares[:, None], np.cumsum([0, *map(len, passages[:-1])]))


def _passages(model: Any, text: str) -> list[str]:
    """The text, halved at a space until each part fits. A token takes a byte or more."""
    limit = model.max_seq_length or np.inf
    if len(text.encode(errors="replace")) + _MARKER_TOKENS <= limit or len(text) < 2:
        return [text]
    if len(model.tokenizer(text, verbose=False)["input_ids"]) <= limit:
        return [text]
    middle = max(text.find(" ", len(text) // 2, 3 * len(text) // 4), len(text) // 2)
    return _passages(model, text[:middle]) + _passages(model, text[middle:])


def _is_embedded(objects: Any) -> bool:
    return isinstance(objects, np.ndarray) and objects.ndim == 2 and objects.dtype.kind == "f"


@lru_cache(maxsize=1)
def _model(name: str) -> Any:
    library = require("sentence_transformers")
    try:
        return library.SentenceTransformer(name)
    except OSError as error:
        raise InputError(f"cannot load the sentence model {name!r}: {error}") from error


def _as_texts(objects: Any, name: str) -> list[str]:
    texts = as_list(objects, name, "texts")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f'{name}[{position}] is {text!r:.60}, not a text; write a missing text as ""')
    return texts
