"""Every public feature: how each interface offers it, and the peer that it is set against."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import kentropy as ke
from benchmarks import files
from benchmarks.feature import Feature, Peer, call
from benchmarks.files import SCALE, Source
from benchmarks.inputs import jaccard
from benchmarks.peers import committees, coresets, jobs, objects, scores, spread, summaries, tables

_COLD = ("command",)
_FPSAMPLE = Peer("fpsample", spread.fpsample)
_PAM = Peer("kmedoids FasterPAM", partial(coresets.faster_pam, scale=SCALE), prepared=True)
_THINNING = Peer("goodpoints Compress++", summaries.kernel_thinning, prepared=True)
_TWINNING = Peer("twinning", summaries.twinning, prepared=True)
_FOREST = Peer("scikit-learn IsolationForest", lambda X, _: tables.isolation_forest(X))
_ENUMERATION = Peer("enumeration in NumPy", partial(spread.enumeration, scale=SCALE))
_LARGE = files.POINTS.large()
# For peers whose time or memory is quadratic in M.
_FEWER_POINTS = files.POINTS.at((2000, 32), (8000, 128))


def _selecting(name: str, job: str, source: Source, peer: Peer, **options: Any) -> Feature:
    flags = "".join(
        f" --{key.replace('_', '-')} {value}".removesuffix(" True") for key, value in options.items()
    )
    return Feature(name, source, peer, partial(call, job, **options), f"{job} {{file}} -n {{n}}{flags}")


def _everywhere(name: str, job: str, source: Source, peer: Peer, **options: Any) -> Feature:
    method = {"label": "ours", "use": job, "options": options}
    return replace(_selecting(name, job, source, peer, **options), pipeline={"method": method}, cold=_COLD)


def _first_call(job: str, peer: Peer) -> Feature:
    """On a table as small as most people's first."""
    return Feature(
        job,
        files.TABLES["CSV"].at((344, 10)),
        Peer(f"pandas, {peer.name}", lambda path, n: peer.work(tables.encode(tables.read(path)), n)),
        lambda path, n: call(job, tables.read(path), n),
        f"{job} {{file}} -n {{n}}",
        target=None,
        cold=("Python", "command"),
        cold_aim=3.0,
    )


def _kernel(name: str, source: Source, library: str, distances: Callable[[Any], np.ndarray]) -> Feature:
    peer = Peer(f"{library}, FasterPAM", lambda X, n: coresets.medoids_of(distances(X), n))
    return _selecting(f"coreset, {name.rpartition(':')[2]}", "coreset", source.large(), peer, kernel=name)


def _method(name: str, peer: Peer, source: Source = _LARGE) -> Feature:
    # At an unchanged scale, a repeated call of the DPP would reuse its decomposition.
    scales = count(SCALE, 1e-9)

    def work(X: Any, n: int) -> Any:
        return call("methods.get_method", name)(X, n, kernel=ke.Laplace(next(scales)))

    command = f"coreset {{file}} -n {{n}} --method {name} --scale {SCALE}"
    return Feature(f"baseline {name}", source, peer, work, command)


def _table(name: str, source: Source) -> Feature:
    peer = Peer("pandas, fpsample", lambda path, n: tables.farthest_rows(tables.read(path), n))
    return Feature(
        f"diverse, fast, {name}", source.large(), peer, None, "diverse {file} -n {n} --method fast"
    )


def _with_options(job: str, path: Path, n: int) -> Any:
    table = tables.read(path)
    per_row = {"quality" if job == "diverse" else "sample_weight": table["x0"]}
    return call(job, table.drop(columns=["x0", "kind"]), n, keep=[0, 1], groups=table["kind"], **per_row)


def _medoids_in_groups(path: Path, n: int) -> Any:
    table = tables.read(path)
    groups = [tables.encode(group) for _, group in table.groupby("kind")]
    return [coresets.faster_pam(group, round(n * len(group) / len(table)), SCALE)() for group in groups]


def _rank_sentences(path: Path, _: int) -> Any:
    labelled = call("committee.conll.read_labelled", [path.with_suffix(".done")])[0]
    pool = call("committee.conll.read_unlabelled", [path])
    sentences = [sentence for document in pool for sentence in document.sentences()]
    return call("committee.ranking.score_documents", labelled, sentences)


def _by_column(option: str, column: str, path: Path, n: int) -> Any:
    table = tables.read(path)
    return call("diverse", table.drop(columns=column), n, **{option: table[column]})


def _chords_of(convert: Callable[[Any], Any]) -> Callable[[Any], np.ndarray]:
    return lambda X: objects.chords(convert(X))


_SIMILARITIES = partial(scores.similarities, scale=SCALE)
_ROWS = files.TABLES["CSV"].at((1000, 100), (50_000, 5000))
_GROUPED = files.TABLES["CSV"].at((20_000, 120))
_OPTIONS = "{file} -n {n} --keep kept.csv --groups kind"
_COMMITTEE = Peer(
    "scikit-learn forests", lambda path, _: committees.forest_scores(path.with_suffix(".done"), path)
)
_RANKING = "committee {file} --labelled {done}"
_LEAST_DISTANCE = 2.0

# These run on a small and a large file.
JOBS = [
    _first_call("diverse", _FPSAMPLE),
    _first_call("coreset", Peer("FasterPAM", lambda X, n: _PAM.work(X, n)())),
    _everywhere("summary", "coreset", files.POINTS, _THINNING, purpose="summary"),
    _everywhere("prototypes", "coreset", _FEWER_POINTS, _PAM, purpose="prototypes"),
    _everywhere("equal weights", "coreset", files.POINTS.at((4096, 64), (32_768, 2048)),
        _TWINNING, equal_weights=True),
    replace(_everywhere("diverse", "diverse", files.POINTS, _FPSAMPLE),
        target=0.1, cold=("command", "pipeline")),
    Feature(
        "a share, and the rest", _ROWS, Peer("pandas, twinning", jobs.split), None,
        "coreset {file} -n 10% --equal-weights -o picks.csv --rest rest.csv",
    ),
    Feature(
        "diverse, fast, and assign", files.POINTS, Peer("fpsample, scikit-learn", jobs.assigned),
        lambda X, n: ke.diverse(X, n, method="fast").assign(),
        "diverse {file} -n {n} --method fast --assign cells.csv",
    ),
    Feature(
        "unlike 1,000 others", files.POINTS,
        Peer("greedy k-centre in NumPy", lambda X, n: jobs.farthest_from(X, n, np.load("others.npy"))),
        lambda X, n: ke.diverse(X, n, unlike=np.load("others.npy")),
        "diverse {file} -n {n} --unlike others.npy", target=0.1,
    ),
    Feature(
        "a least distance", files.POINTS.at((4096, 0), (65_536, 0)),
        Peer("SciPy's KDTree", lambda X, _: jobs.thinned(X, _LEAST_DISTANCE)),
        lambda X, _: ke.diverse(X, min_distance=_LEAST_DISTANCE),
        f"diverse {{file}} --min-distance {_LEAST_DISTANCE}", cold=_COLD,
    ),
    Feature(
        "units of 24 rows", files.BLOCKS, Peer("pandas, fpsample on the means", jobs.farthest_blocks),
        partial(_by_column, "units", "block"), "diverse {file} -n {n} --unit block", target=0.1, cold=_COLD,
    ),
    Feature(
        "quality", _ROWS.at((1000, 20), (50_000, 200)), Peer("pandas, pyversity MMR", jobs.relevant_rows),
        partial(_by_column, "quality", "x0"), "diverse {file} -n {n} --quality x0", target=0.1,
    ),
    Feature(
        "a committee on sentences", files.CORPUS, _COMMITTEE, _rank_sentences,
        _RANKING + " --unit sentence -n {n}", cold=_COLD,
    ),
]  # fmt: skip

# These run on a large file alone: a small one would time the start of Python again.
OTHERS = [
    _selecting("diverse, fast", "diverse", _LARGE, _FPSAMPLE, method="fast"),
    _selecting("diverse, exact", "diverse", files.POINTS.at((50, 5)), _ENUMERATION, method="exact"),
    _selecting(
        "coreset, exact", "coreset", files.POINTS.at((18, 4)),
        Peer("SciPy's SLSQP on every support", partial(coresets.every_support, scale=SCALE)), method="exact",
    ),
    Feature(
        "diverse with keep, groups and quality", _GROUPED,
        Peer("pandas, fpsample in each group", lambda path, n: tables.farthest_in_groups(tables.read(path),
        n)),
        partial(_with_options, "diverse"), f"diverse {_OPTIONS} --quality x0", target=0.1,
    ),
    Feature(
        "coreset with keep, groups and sample weights", _GROUPED,
        Peer("pandas, FasterPAM in each group", _medoids_in_groups),
        partial(_with_options, "coreset"), f"coreset {_OPTIONS} --sample-weight x0",
    ),
    Feature(
        "score_curve", _FEWER_POINTS.at((4000, 64)),
        Peer("FasterPAM at each size", lambda X, n: [_PAM.work(X, size)() for size in (8, 16, n)]),
        lambda X, n: ke.score_curve(X, [8, 16, n]), "curve {file} --sizes 8,16,{n}",
    ),
    Feature(
        "diverse, fast, with a plot", _LARGE,
        Peer("fpsample, Matplotlib", lambda X, n: tables.plot_picks(X, spread.fpsample(X, n), Path("a.png"))),
        None, "diverse {file} -n {n} --method fast --plot picks.png",
    ),
    *(_table(name, source) for name, source in files.TABLES.items()),
    _selecting("coreset, matern", "coreset", _FEWER_POINTS.large(), _PAM, kernel="matern"),
    _kernel("distances", files.DISTANCES, "the matrix", lambda D: D),
    _kernel("cosine", files.EMBEDDINGS, "NumPy", _chords_of(objects.unit_rows)),
    replace(_kernel("tfidf", files.TEXTS, "scikit-learn's TF-IDF", _chords_of(objects.tfidf)), cold=_COLD),
    _kernel("wl", files.GRAPHS, "NetworkX's hashes", _chords_of(objects.subtree_vectors)),
    _kernel("mine.py:jaccard", files.TEXTS.at((400, 30)),
        "all pairs", partial(objects.all_pairs, distance=jaccard)),
    _selecting(
        "diverse, tanimoto", "diverse", files.MOLECULES.large(),
        Peer("RDKit MaxMinPicker", lambda X, n: objects.max_min(objects.bit_vectors(X), n)),
        kernel="tanimoto",
    ),
    Feature(
        "entropy", files.POINTS.at((20_000, 0)),
        Peer("blocked NumPy", lambda X, _: scores.blocked_entropy(X, SCALE)),
        lambda X, _: ke.entropy(X, kernel=ke.Laplace(SCALE)), f"score {{file}} --scale {SCALE}", cold=_COLD,
    ),
    Feature(
        "a subset beside 20 random ones", files.POINTS.at((20_000, 0)),
        Peer("its D_K alone in blocked NumPy", lambda X, _: (
            scores.blocked_cross_entropy(X, X[:100], SCALE) - scores.blocked_entropy(X, SCALE)
        )),
        None, f"score {{file}} --subset subset.csv --scale {SCALE}", target=1,
    ),
    _method("k_medoids", _PAM, _FEWER_POINTS.large()),
    _method("dpp",
        Peer("DPPy", lambda X, n: spread.dppy(n, L=_SIMILARITIES(X, X))), files.POINTS.at((2000, 64))),
    _method("kde",
        Peer("scikit-learn mixture, moved to rows", coresets.snapped_mixture), _FEWER_POINTS.large()),
    Feature(
        "TypicalSet", files.POINTS.at((100_000, 0)), _FOREST,
        lambda X, _: ke.TypicalSet.fit(X).atypicality(X), "typical {file}",
    ),
    Feature(
        "jensen_shannon", files.PROBABILITIES.large(),
        Peer("NumPy, unchecked", lambda P, _: committees.numpy_jsd(P)),
        lambda P, _: ke.jensen_shannon(P), "committee --probabilities {file}", cold=_COLD,
    ),
    Feature("a diverse batch of documents", files.CORPUS.large(),
        _COMMITTEE, None, _RANKING + " -n {n} --diverse"),
]  # fmt: skip

FEATURES = JOBS + OTHERS
