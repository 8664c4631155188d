"""A generated corpus with 15 labels: O, and B- and I- for seven types of entity."""

import numpy as np

from kentropy.committee.corpus import Document

TYPES = ("PER", "LOC", "ORG", "DATE", "WORK", "EVENT", "PRODUCT")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_TOPIC_SHARES = (0.5, 0.25, 0.12, 0.08, 0.05)
_SENTENCES = (4, 13)
_REPRINT_SHARE = 0.25


def generate_corpus(documents: int, seed: int = 0) -> list[Document]:
    """Documents on topics of unequal frequency, each topic with its own words, names and usual types.

    A cue word often precedes an entity, and a capital or an ending often marks one, but none is reliable.
    A quarter of the documents reprint an earlier one with a new last sentence, as news wires do.
    """
    random = np.random.default_rng(seed)
    language = _Language(random)
    drafts: list[tuple[int, list[list[tuple[str, str]]]]] = []
    for _ in range(documents):
        if drafts and random.random() < _REPRINT_SHARE:
            topic, original = drafts[random.integers(len(drafts))]
            drafts.append((topic, [*original[:-1], language.sentence(topic)]))
        else:
            topic = int(random.choice(len(_TOPIC_SHARES), p=_TOPIC_SHARES))
            drafts.append((topic, [language.sentence(topic) for _ in range(random.integers(*_SENTENCES))]))
    return [_document(f"generated-{number}", sentences) for number, (_, sentences) in enumerate(drafts)]


def _document(name: str, sentences: list[list[tuple[str, str]]]) -> Document:
    tokens, labels = zip(*(pair for sentence in sentences for pair in sentence), strict=True)
    return Document(name, tokens, labels, np.cumsum([0, *map(len, sentences[:-1])]).tolist())


class _Language:
    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        topics = range(len(_TOPIC_SHARES))
        self._common_words = self._invent(40, 1)
        self._topic_words = [self._invent(120, 3) for _ in topics]
        self._cues = [self._invent(3, 2) for _ in TYPES]
        endings = [self._invent(2, 2) for _ in TYPES]
        self._names = [
            [[self._name(stem, own) for stem in self._invent(12, 2)] for own in endings] for _ in topics
        ]

    def sentence(self, topic: int) -> list[tuple[str, str]]:
        pairs = []
        for _ in range(self._random.integers(6, 13)):
            if self._random.random() < 0.2:
                pairs += self._entity(topic)
            else:
                words = self._common_words if self._random.random() < 0.5 else self._topic_words[topic]
                pairs.append((self._draw(words), "O"))
        pairs[0] = pairs[0][0].capitalize(), pairs[0][1]
        return [*pairs, (".", "O")]

    def _entity(self, topic: int) -> list[tuple[str, str]]:
        # Later topics favour later types, so those types are rare in the corpus.
        kind = (topic + int(self._random.geometric(0.45)) - 1) % len(TYPES)
        cue = [(self._draw(self._cues[kind]), "O")] if self._random.random() < 0.7 else []
        prefixes = "BII"[: self._random.choice([1, 2, 3], p=[0.5, 0.35, 0.15])]
        return cue + [
            (self._draw(self._names[topic][kind]), f"{prefix}-{TYPES[kind]}") for prefix in prefixes
        ]

    def _name(self, stem: str, endings: list[str]) -> str:
        name = stem + (self._draw(endings) if self._random.random() < 0.6 else "")
        return name.capitalize() if self._random.random() < 0.85 else name

    def _invent(self, count: int, syllables: int) -> list[str]:
        return ["".join(row) for row in self._random.choice(_SYLLABLES, (count, syllables))]

    def _draw(self, words: list[str]) -> str:
        """Zipf's law: the k-th word has a chance of about 1/k."""
        return words[int((len(words) + 1) ** self._random.random()) - 1]
