"""Stored samples: checked against the config and their recipes, and opened for scoring."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kentropy.audit.folder import Folder
from kentropy.audit.kernels import data_under, directions
from kentropy.audit.ledger import Ledger, Withheld
from kentropy.audit.origins import check_origin, differences
from kentropy.audit.scores import Data
from kentropy.audit.summary_kernel import DEFAULT_SCALE, summary_coordinates, summary_distances
from kentropy.audit.trust import may_run
from kentropy.datasets.expanding import expand
from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.loading import load_function

_GRID_KEYS = ("scales", "scale_unit", "sizes")
_EXACT_MEDIAN_ROWS, _MOST_CALLED_ROWS = 1024, 1000


@dataclass(frozen=True)
class AuditedSample:
    """`data` is None if the folder holds neither the objects nor their distances."""

    description: Mapping[str, Any]
    arrays: Mapping[str, Any]
    data: Data | None
    # The user's own function of two rows and a scale, if it may be run.
    similarity: Callable[..., float] | None = None

    def at_scale(self, scale: float) -> Data | None:
        if self.similarity is None:
            return self.data
        rows = self.arrays["vectors"]
        K = np.array([[self.similarity(x, y, scale=scale) for y in rows] for x in rows], dtype=float)
        np.fill_diagonal(K, 1)
        return Data(-scale * np.log(K.clip(0, 1)), is_matrix=True)


class _RowNumbers(dict[str, Any]):
    """The arrays of a sample in an archive without data. A check that needs the others is not made."""

    def __init__(self, kept: Mapping[str, Any], withheld: list[str]) -> None:
        super().__init__(kept)
        self._withheld = withheld

    def __contains__(self, name: object) -> bool:
        return name in self._withheld or super().__contains__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __missing__(self, name: str) -> Any:
        raise Withheld("a sample's rows") if name in self._withheld else KeyError(name)


def without_folders(value: Any) -> Any:
    """A manifest of version 0.1.0 shortens absolute paths, so only their last parts are compared."""
    return value.rpartition("/")[2] if isinstance(value, str) else value


def entries_of(config: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The config's entry for each sample, with one value for each list."""
    return {sample["name"]: sample for entry in config["datasets"] for sample in expand(entry)}


def check_samples(
    folder: Folder, manifest: Mapping[str, Any] | None, ledger: Ledger, home: Path | None = None
) -> dict[str, AuditedSample]:
    """The samples that hold data, by name. The user's generators run only from `home`."""
    samples = {}
    for file in folder.current("samples", ".npz"):
        with ledger.reading(file):
            description, arrays = folder.archive(file)
            name = file.removeprefix("samples/").removesuffix(".npz")
            for problem in against_manifest(name, description, manifest) if manifest else ():
                ledger.fail(file, "", problem)
            if "error" in description:
                ledger.skip(file, f"the run left this data set out: {description['error']}")
                continue
            if file in folder.redacted:
                samples[name] = AuditedSample(description, _RowNumbers(arrays, description["withheld"]), None)
                ledger.skip(file, "its rows and default scale: the archive keeps only its row numbers")
                continue
            data, similarity = _open(description, arrays), None
            if data is None and may_run(description["kernel"], home, folder.root, manifest):
                with chdir(home or "."):
                    similarity = _scaled_similarity(description["kernel"], arrays)
            samples[name] = AuditedSample(description, arrays, data, similarity)
            generator = description["recipe"].get("generator", "")
            if ":" not in generator or may_run(generator, home, folder.root, manifest):
                with chdir(home or "."):
                    check_origin(file, description["recipe"], arrays, ledger)
            else:
                ledger.skip(file, "that its generator gives it: that code is untrusted, absent or changed")
            _check_distances(file, samples[name], ledger)
            _check_default_scale(file, samples[name], ledger)
    return samples


def against_manifest(name: str, description: Mapping[str, Any], manifest: Mapping[str, Any]) -> Iterator[str]:
    entry = entries_of(manifest["config"]).get(name, {})
    recipe = description["recipe"]
    for key in sorted({*entry, *recipe} - {*_GRID_KEYS, "columns"}):
        if without_folders(entry.get(key)) != without_folders(recipe.get(key)):
            yield f"its recipe has {key} = {recipe.get(key)!r}, but the config has {entry.get(key)!r}"
    if description.get("file_sha256") not in [None, *(each["sha256"] for each in manifest["inputs"])]:
        yield "it was made from a file whose hash is not among the manifest's inputs"


def _open(description: Mapping[str, Any], arrays: Mapping[str, Any]) -> Data | None:
    for name in arrays.keys() & {"rows", "points", "vectors", "distances", "labels"}:
        if len(arrays[name]) != description["size"]:
            raise InputError(f"it has {len(arrays[name])} {name} for a size of {description['size']}")
    kernel = description["kernel"].lower()
    # A kernel of the user's own may have either power.
    power = 2 if kernel == "gaussian" or (".py:" in kernel and description["power"] == 2) else 1
    if description["power"] != power or kernel != description["recipe"].get("kernel", kernel).lower():
        raise InputError(f"its kernel, {kernel} with power {description['power']}, does not fit its recipe")
    if "points" in arrays:
        return Data(arrays["points"], power)
    if kernel == "summary":
        return Data(
            summary_coordinates(arrays["vectors"], description.get("columns"), description.get("emphasis")),
            metric=summary_distances,
        )
    if "vectors" in arrays and (data := data_under(kernel, arrays["vectors"])) is not None:
        return data
    if "distances" in arrays:
        return Data(arrays["distances"], power, is_matrix=True)
    return Data(directions(arrays["vectors"])) if _has_embeddings(description, arrays) else None


def _scaled_similarity(kernel: str, arrays: Mapping[str, Any]) -> Callable[..., float] | None:
    if not 0 < len(arrays.get("vectors", ())) <= _MOST_CALLED_ROWS:
        return None
    function = load_function(kernel)
    return (
        function
        if inspect.isfunction(function) and "scale" in inspect.signature(function).parameters
        else None
    )


def _has_embeddings(description: Mapping[str, Any], arrays: Mapping[str, Any]) -> bool:
    return description["kernel"].lower().partition(":")[0] in ("cosine", "sentences") and "vectors" in arrays


def _check_distances(file: str, sample: AuditedSample, ledger: Ledger) -> None:
    if (distances := sample.arrays.get("distances")) is None:
        return
    data = sample.data
    if _has_embeddings(sample.description, sample.arrays):
        data = Data(directions(sample.arrays["vectors"]))
    if data is not None and not data.is_matrix:
        # Whitening magnifies rounding errors.
        slack = 1e4 if sample.description["kernel"].lower() == "mahalanobis" else 1
        expected = data.distances(np.arange(len(data)))
        problems = differences("distances", distances, expected, "its vectors give", slack)
        ledger.record("distance matrices", file, "", problems)
        return
    ledger.skip(file, "that its distances are those of its objects; scores are recomputed from the distances")
    # A user's own function need be symmetric only to single precision.
    symmetric = np.allclose(distances, distances.T, rtol=1e-5, atol=1e-5)
    if not (symmetric and distances.min() >= 0 and not distances.diagonal().any()):
        ledger.fail(file, "", "its distances are not symmetric and non-negative with a zero diagonal")


def _check_default_scale(file: str, sample: AuditedSample, ledger: Ledger) -> None:
    """It is half the median distance between distinct rows, unless a sparse cluster has raised it."""
    data, stored = sample.data, sample.description["default_scale"]
    if sample.description["kernel"].lower() == "summary":
        problems = [] if stored == DEFAULT_SCALE else [f"its default scale is {stored}, not {DEFAULT_SCALE}"]
        ledger.record("default scales", file, "", problems)
        return
    if data is not None and len(data.distinct) <= _EXACT_MEDIAN_ROWS:
        distances = data.take(data.distinct).distances(np.arange(len(data.distinct)))
        usable = distances[(distances > 0) & np.isfinite(distances)]
        half_median = float(np.median(usable)) / 2 if len(usable) else 1.0
        if abs(stored - half_median) <= 1e-9 * half_median:
            ledger.agreed["default scales"] += 1
            return
        # A similarity that the user supplies has the scale 1, and their own kernel may have any.
        is_own = ".py:" in sample.description["kernel"] and "scale_meaning" in sample.description
        if not (stored > half_median or is_own or (data.is_matrix and stored == 1)):
            ledger.fail(file, "", f"its default scale is {stored}, below half the median, {half_median}")
            return
    ledger.skip(file, "its default scale, which is not simply half the median of all distances")
