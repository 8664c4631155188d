"""Disagreement over a pool of tokens, ranking documents, and a round of active learning."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import entr

import kentropy as ke
from benchmarks.harness import Row, command, peak_mb, python, timed
from kentropy.committee.batches import diverse_batch
from kentropy.committee.conll import format_documents
from kentropy.committee.ranking import score_documents
from kentropy.committee.synthetic import generate_corpus
from kentropy.studies.active_learning import STRATEGIES, learning_curves

MEMBERS, LABELS = 10, 15


def run() -> Iterator[Row]:
    yield from _token_scores()
    yield from _own_probabilities()
    yield from _documents()


def _probabilities(tokens: int, zero_share: float = 0.0) -> np.ndarray:
    P = np.random.default_rng(0).random((MEMBERS, tokens, LABELS))
    P[..., 1:] *= P[..., 1:] >= zero_share
    return P / P.sum(axis=2, keepdims=True)


def _scipy_jsd(P: np.ndarray) -> np.ndarray:
    return (entr(P.mean(axis=0)).sum(axis=1) - np.einsum("mtl->t", entr(P)) / len(P)) / np.log(2)


def _numpy_jsd(P: np.ndarray) -> np.ndarray:
    """Quicker than SciPy, but it checks nothing and cancels when members are nearly equal."""
    mixture, logs = P.mean(axis=0), P + 1e-300
    own = np.einsum("mtl,mtl->t", P, np.log2(logs, out=logs)) / len(P)
    return own - np.einsum("tl,tl->t", mixture, np.log2(mixture + 1e-300))


def _numpy_votes(P: np.ndarray) -> np.ndarray:
    _, tokens, labels = P.shape
    votes = np.bincount((P.argmax(axis=2) + labels * np.arange(tokens)).ravel(), minlength=tokens * labels)
    return entr(np.arange(len(P) + 1) / len(P))[votes].reshape(tokens, labels).sum(axis=1) / np.log(2)


def _token_scores() -> Iterator[Row]:
    first_call = ["-c", "import kentropy as ke; ke.jensen_shannon([[1, 0], [0, 1]])"]
    for tokens, zero_share in ((2_000, 0.0), (200_000, 0.0), (200_000, 0.6)):
        P, large = _probabilities(tokens, zero_share), tokens > 2_000
        for ours, theirs, baseline, target in (
            (ke.jensen_shannon, _scipy_jsd, "vectorised SciPy entr", 3 if large else 2),
            (ke.jensen_shannon, _numpy_jsd, "NumPy log2 and einsum, unchecked", 2),
            (ke.vote_entropy, _numpy_votes, "NumPy argmax and bincount, unchecked", 2),
        ):
            own, other = timed(partial(ours, P)), timed(partial(theirs, P))
            difference = np.abs(own.result - other.result).max()
            yield Row(
                ours.__name__,
                "Python",
                f"{tokens:,} tokens × {MEMBERS} members × {LABELS} labels" + ", most zero" * bool(zero_share),
                own.seconds,
                peak_mb(partial(ours, P)),
                python(first_call, cold=True).seconds if theirs is _scipy_jsd and not large else None,
                baseline,
                other.seconds,
                target,
                f"agree to {difference:.0e}; the baseline takes {peak_mb(partial(theirs, P)):.0f} MB",
                bool(difference < 1e-12),
            )


def _own_probabilities() -> Iterator[Row]:
    for tokens, suffix in ((500, "csv"), (20_000, "csv"), (200_000, "npz")):
        P = _probabilities(tokens)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"probabilities.{suffix}")
            if suffix == "npz":
                np.savez(path, *np.split(P, tokens // 100, axis=1))
            else:
                member, token = np.divmod(np.arange(MEMBERS * tokens), tokens)
                table = pd.DataFrame(P.reshape(-1, LABELS).round(6)).add_prefix("label")
                table.assign(member=member, document=token // 100, token=token).to_csv(path, index=False)
            done = command(["committee", "--probabilities", path])
        case = f"{tokens:,} tokens × {MEMBERS} members × {LABELS} labels, .{suffix}"
        yield Row("ranking by own probabilities", "command", case, done.seconds, done.peak_mb)


def _documents() -> Iterator[Row]:
    for labelled, pool in ((10, 90), (200, 2_000)):
        documents = generate_corpus(labelled + pool)
        case = f"{labelled} labelled and {pool:,} unlabelled documents of about 110 tokens"
        scoring = timed(partial(score_documents, documents[:labelled], documents[labelled:]), warm=pool < 100)
        yield Row("training a committee and ranking", "Python", case, scoring.seconds)

        texts = [document.text for document in documents[labelled:]]
        batch = timed(partial(diverse_batch, texts, scoring.result, 20))
        yield Row("diverse batch", "Python", f"20 of {pool:,} documents", batch.seconds)

        with tempfile.TemporaryDirectory() as folder:
            for name, part in (("done", documents[:labelled]), ("pool", documents[labelled:])):
                Path(folder, name).write_text(format_documents(part), encoding="utf-8")
            done = command(["committee", "pool", "--labelled", "done"], folder=Path(folder))
        yield Row("training a committee and ranking", "command", case, done.seconds, done.peak_mb)

    schedule = {"test": 80, "start": 6, "batch": 8, "rounds": 2, "members": 4}
    study = timed(partial(learning_curves, generate_corpus(240), seed=0, **schedule), repeats=1, warm=False)
    seconds = study.seconds / (1 + schedule["rounds"] * len(STRATEGIES))
    yield Row("a round of active learning", "Python", "240 generated documents, 4 members", seconds)
