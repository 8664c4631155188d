"""Every public feature: how each interface offers it, and the peer that it is set against."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import kentropy as ke
from benchmarks import files
from benchmarks.files import SCALE, Source
from benchmarks.inputs import jaccard
from benchmarks.peers import committees, coresets, objects, scores, spread, tables

Work = Callable[[Any, int], Any]


@dataclass(frozen=True)
class Peer:
    """If `prepared`, `work` returns the call to time, having compiled it."""

    name: str
    work: Work
    prepared: bool = False


@dataclass(frozen=True)
class Feature:
    """`work` takes the loaded file and N. In `command`, {file}, {done} and {n} are filled in.

    `pipeline` holds the grid's method and any keys of the data set. `target` is the ratio aimed for.
    """

    name: str
    source: Source
    peer: Peer
    work: Work | None
    command: str = ""
    pipeline: dict[str, str] | None = None
    target: float = 2


def _call(name: str, *arguments: Any, **options: Any) -> Any:
    """A function of kentropy that is loaded only now, so that a peer's process does not pay for it."""
    module, _, function = f"kentropy.{name}".rpartition(".")
    return getattr(import_module(module), function)(*arguments, **options)


def _from_coresets(name: str) -> Peer:
    return Peer(name, lambda X, n: coresets.CORESETS[name](X, n, SCALE), prepared=True)


_FPSAMPLE, _PAM = Peer("fpsample", spread.fpsample), _from_coresets("kmedoids FasterPAM")
_HERDING = _from_coresets("coreax herding")
_MIXTURE = Peer("scikit-learn mixture, moved to rows", coresets.snapped_mixture)
_FOREST = Peer("scikit-learn IsolationForest", lambda X, _: tables.isolation_forest(X))
_ENUMERATION = Peer("enumeration in NumPy", partial(spread.enumeration, scale=SCALE))
# For peers whose time or memory is quadratic in M.
_FEWER_POINTS = files.POINTS.at((2000, 32), (10_000, 128))


def _selecting(name: str, job: str, source: Source, peer: Peer, target: float = 2, **options: str) -> Feature:
    """The grid takes a kernel, and only the default method."""
    flags = "".join(f" --{option} {value}" for option, value in options.items())
    in_grid = None if "method" in options else {"method": job, **options}
    work = partial(_call, job, **options)
    return Feature(name, source, peer, work, f"{job} {{file}} -n {{n}}{flags}", in_grid, target)


def _kernel(name: str, source: Source, library: str, distances: Callable[[Any], np.ndarray]) -> Feature:
    peer = Peer(f"{library}, FasterPAM", lambda X, n: coresets.medoids_of(distances(X), n))
    return _selecting(f"coreset, {name.rpartition(':')[2]}", "coreset", source, peer, kernel=name)


def _method(name: str, peer: Peer, source: Source = files.POINTS) -> Feature:
    # At an unchanged scale, a repeated call of the DPP would reuse its decomposition.
    scales = count(SCALE, 1e-9)

    def work(X: Any, n: int) -> Any:
        return _call("methods.get_method", name)(X, n, kernel=ke.Laplace(next(scales)))

    command = f"coreset {{file}} -n {{n}} --method {name} --scale {SCALE}"
    return Feature(f"baseline {name}", source, peer, work, command, {"method": name})


def _score(name: str, baseline: Callable[[np.ndarray, np.ndarray], Any], command: str = "") -> Feature:
    """Of the points against their first hundred."""
    peer, source = (
        Peer("blocked NumPy", lambda X, _: baseline(X, X[:100])),
        files.POINTS.at((2000, 0), (30_000, 0)),
    )

    def work(X: Any, _: int) -> Any:
        return _call(name, *([X] if name == "entropy" else [X, X[:100]]), kernel=ke.Laplace(SCALE))

    return Feature(name.rpartition(".")[2], source, peer, work, command and f"{command} --scale {SCALE}")


def _table(name: str, source: Source) -> Feature:
    peer = Peer("pandas, fpsample", lambda path, n: tables.farthest_rows(tables.read(path), n))
    return Feature(f"diverse, fast, {name}", source, peer, None, "diverse {file} -n {n} --method fast")


def _with_options(job: str, path: Path, n: int) -> Any:
    table = tables.read(path)
    per_row = {"quality" if job == "diverse" else "sample_weight": table["x0"]}
    return _call(job, table.drop(columns=["x0", "kind"]), n, keep=[0, 1], groups=table["kind"], **per_row)


def _medoids_in_groups(path: Path, n: int) -> Any:
    table = tables.read(path)
    groups = [tables.encode(group) for _, group in table.groupby("kind")]
    return [coresets.faster_pam(group, round(n * len(group) / len(table)), SCALE)() for group in groups]


def _rank_documents(path: Path, _: int) -> Any:
    labelled = _call("committee.conll.read_labelled", [path.with_suffix(".done")])[0]
    return _call(
        "committee.ranking.score_documents", labelled, _call("committee.conll.read_unlabelled", [path])
    )


def _chords_of(convert: Callable[[Any], Any]) -> Callable[[Any], np.ndarray]:
    return lambda X: objects.chords(convert(X))


_SIMILARITIES = partial(scores.similarities, scale=SCALE)
_GROUPED = files.TABLES["CSV"].at((1000, 12), (20_000, 120))
_OPTIONS = "{file} -n {n} --keep kept.csv --groups kind"
_COMMITTEE = Peer(
    "scikit-learn forests", lambda path, _: committees.forest_scores(path.with_suffix(".done"), path)
)

SELECTING = [
    _selecting("diverse", "diverse", files.POINTS, _FPSAMPLE, target=0.1),
    _selecting("diverse, fast", "diverse", files.POINTS, _FPSAMPLE, method="fast"),
    _selecting("diverse, exact", "diverse", files.POINTS.at((24, 4), (50, 5)), _ENUMERATION, method="exact"),
    _selecting("diverse, exact", "diverse", files.LINE, _ENUMERATION, method="exact"),
    _selecting("coreset", "coreset", files.POINTS, _HERDING),
    _selecting("coreset, fast", "coreset", files.POINTS, _from_coresets(coresets.COMPRESS), method="fast"),
    _selecting(
        "coreset, exact",
        "coreset",
        files.POINTS.at((14, 3), (22, 4)),
        Peer("SciPy's SLSQP on every support", partial(coresets.every_support, scale=SCALE)),
        method="exact",
    ),
    Feature(
        "diverse with keep, groups and quality",
        _GROUPED,
        Peer(
            "pandas, fpsample in each group", lambda path, n: tables.farthest_in_groups(tables.read(path), n)
        ),
        partial(_with_options, "diverse"),
        f"diverse {_OPTIONS} --quality x0",
        target=0.1,
    ),
    Feature(
        "coreset with keep, groups and sample weights",
        _GROUPED,
        Peer("pandas, FasterPAM in each group", _medoids_in_groups),
        partial(_with_options, "coreset"),
        f"coreset {_OPTIONS} --sample-weight x0",
    ),
    Feature(
        "DiverseSelector",
        files.POINTS,
        Peer("skmatter FPS", spread.skmatter),
        lambda X, n: ke.DiverseSelector(n).fit(X),
    ),
    Feature("CoresetSelector", _FEWER_POINTS, _PAM, lambda X, n: ke.CoresetSelector(n).fit(X)),
    Feature(
        "score_curve",
        _FEWER_POINTS,
        Peer("FasterPAM at each size", lambda X, n: [_PAM.work(X, size)() for size in (8, 16, n)]),
        lambda X, n: ke.score_curve(X, [8, 16, n]),
        "curve {file} --sizes 8,16,{n}",
    ),
    Feature(
        "diverse, fast, with a plot",
        files.POINTS,
        Peer("fpsample, Matplotlib", lambda X, n: tables.plot_picks(X, spread.fpsample(X, n), Path("a.png"))),
        None,
        "diverse {file} -n {n} --method fast --plot picks.png",
    ),
    *(_table(name, source) for name, source in files.TABLES.items()),
]

KERNELS = [
    _selecting("coreset, gaussian", "coreset", _FEWER_POINTS, _PAM, kernel="gaussian"),
    _kernel("distances", files.DISTANCES, "the matrix", lambda D: D),
    _kernel("precomputed", files.SIMILARITIES, "1 − K", lambda K: 1 - K),
    _kernel("cosine", files.EMBEDDINGS, "NumPy", _chords_of(objects.unit_rows)),
    _kernel("laplace", files.SPARSE, "SciPy", objects.chords),
    _kernel("tfidf", files.TEXTS, "scikit-learn's TF-IDF", _chords_of(objects.tfidf)),
    _kernel("sentences", files.SENTENCES, "sentence-transformers", _chords_of(objects.sentence_vectors)),
    _kernel("wl", files.GRAPHS, "NetworkX's hashes", _chords_of(objects.subtree_vectors)),
    _kernel(
        "mine.py:jaccard",
        files.TEXTS.at((150, 10), (700, 50)),
        "all pairs",
        partial(objects.all_pairs, distance=jaccard),
    ),
    _selecting(
        "diverse, tanimoto",
        "diverse",
        files.MOLECULES,
        Peer("RDKit MaxMinPicker", lambda X, n: objects.max_min(objects.bit_vectors(X), n)),
        kernel="tanimoto",
    ),
    Feature(
        "coreset, Pullback",
        _FEWER_POINTS,
        Peer("FasterPAM on the logs", lambda X, n: _PAM.work(np.log(X), n)()),
        lambda X, n: ke.coreset(X, n, kernel=ke.Pullback(ke.Laplace(), np.log)),
    ),
]

SCORES = [
    _score("entropy", lambda X, _: scores.blocked_entropy(X, SCALE), "score {file}"),
    _score("typicality", partial(scores.blocked_typicality, scale=SCALE)),
    _score("cross_entropy", partial(scores.blocked_cross_entropy, scale=SCALE)),
    _score(
        "divergence",
        lambda X, Y: scores.blocked_cross_entropy(X, Y, SCALE) - scores.blocked_entropy(X, SCALE),
        "score {file} --subset subset.csv",
    ),
    _score("measures.mmd", partial(scores.blocked_discrepancy, between=_SIMILARITIES)),
    _score("measures.energy_distance", partial(scores.blocked_discrepancy, between=scores.distances)),
    _score("measures.quantisation_error", scores.blocked_quantisation),
    Feature(
        "fit_weights",
        files.POINTS,
        Peer("SciPy SLSQP", lambda X, n: scores.slsqp_weights(X, np.arange(n), SCALE)),
        lambda X, n: ke.fit_weights(X, range(n), kernel=ke.Laplace(SCALE)),
    ),
    Feature(
        "find_concavity_violation",
        files.POINTS.at((100, 0), (20_000, 0)),
        Peer(
            "10,000 random pairs in NumPy", lambda X, _: scores.random_pairs(X, lambda Y: _SIMILARITIES(Y, Y))
        ),
        lambda X, _: ke.find_concavity_violation(X, kernel=ke.Laplace(SCALE)),
    ),
]

BASELINES = [
    _method("random", _from_coresets("random")),
    _method("farthest_point", _FPSAMPLE),
    _method("k_medoids", _PAM, _FEWER_POINTS),
    _method("herding", _HERDING, _FEWER_POINTS),
    _method(
        "dpp",
        Peer("DPPy", lambda X, n: spread.dppy(n, L=_SIMILARITIES(X, X))),
        files.POINTS.at((500, 16), (4000, 64)),
    ),
    _method("dpp_greedy", Peer("pivoted Cholesky in NumPy", partial(spread.pivoted_cholesky, scale=SCALE))),
    _method("kde", _MIXTURE, _FEWER_POINTS),
    _method("kde_in_sample", _MIXTURE, _FEWER_POINTS),
    Feature(
        "DPP.from_features",
        files.POINTS.at((2000, 10), (500_000, 10)),
        Peer("DPPy", lambda X, n: spread.dppy(n, L_gram_factor=X.T)),
        lambda X, n: ke.DPP.from_features(X).sample(n),
        target=1,
    ),
]

FLAGGING = [
    *(
        Feature(
            f"TypicalSet, {model}",
            files.POINTS.at((2000, 0), (200_000, 0)),
            _FOREST,
            lambda X, _, model=model: ke.TypicalSet.fit(X, model=model).atypicality(X),
            f"typical {{file}} --model {model}",
        )
        for model in ("mixture", "flow")
    ),
    Feature(
        "jensen_shannon",
        files.PROBABILITIES,
        Peer("NumPy, unchecked", lambda P, _: committees.numpy_jsd(P)),
        lambda P, _: ke.jensen_shannon(P),
        "committee --probabilities {file}",
    ),
    Feature(
        "vote_entropy",
        files.PROBABILITIES,
        Peer("NumPy, unchecked", lambda P, _: committees.numpy_votes(P)),
        lambda P, _: ke.vote_entropy(P),
        "committee --probabilities {file} --criterion vote-entropy",
    ),
    Feature(
        "a trained committee", files.CORPUS, _COMMITTEE, _rank_documents, "committee {file} --labelled {done}"
    ),
    Feature(
        "a diverse batch",
        files.CORPUS,
        _COMMITTEE,
        None,
        "committee {file} --labelled {done} -n {n} --diverse",
    ),
]

FEATURES = SELECTING + KERNELS + SCORES + BASELINES + FLAGGING
