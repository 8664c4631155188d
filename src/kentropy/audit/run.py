"""A whole audit: the hashes, then samples, selections, tables and claims, each from the ones before."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np

from kentropy.audit.against import Tolerance, compare
from kentropy.audit.archive import check_project, open_archive
from kentropy.audit.cells import list_unchecked
from kentropy.audit.claims import check_claims
from kentropy.audit.evidence import Evidence
from kentropy.audit.folder import Folder, table_name
from kentropy.audit.hashes import MANIFEST, check_hashes
from kentropy.audit.ledger import Ledger
from kentropy.audit.optima import Prover
from kentropy.audit.paper import check_paper
from kentropy.audit.samples import check_samples
from kentropy.audit.selections import check_selections
from kentropy.audit.sharded import check_sharded
from kentropy.audit.trust import trusted_home
from kentropy.audit.typeset import check_typeset
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import serial_blas
from kentropy.studies.folders import load_all, study_folders


def audit(
    results: str | Path,
    against: str | Path | None = None,
    *,
    effort: float = 1.0,
    rtol: float = 1e-5,
    atol: float = 1e-7,
    trust: bool = False,
    whole: bool = False,
    data: str | Path | None = None,
) -> Ledger:
    """Each run is a results folder or an archive. `effort` multiplies every limit on work.

    `rtol` and `atol` apply to the comparison with `against`. With `whole`, all that it has must be here too.
    A user's code runs from the working folder, or with `trust` from what holds the results.
    Shards are sought in `data`, or else in the archive or where the working folder's run read them.
    """
    if data is not None and not Path(data).is_dir():
        raise InputError(f"{data} is not a folder")
    with (
        _open(results, trust, data is None) as folder,
        nullcontext() if against is None else _open(against) as other,
    ):
        home = trusted_home(folder.root, trust) if trust or Path(results).is_dir() else None
        unpacked = folder.root.parent if Path(results).is_file() else None
        ledger = _audit(folder, effort, home, unpacked if data is None else Path(data))
        if other is not None:
            with np.errstate(all="ignore"):
                compare(folder, other, Tolerance(rtol, atol), ledger, whole)
    if Path(results).is_file():
        with open_archive(results) as archive, ledger.reading(str(results)):
            check_project(archive, ledger)
    return ledger


def _audit(folder: Folder, effort: float, home: Path | None, data: Path | None) -> Ledger:
    if folder.root.name == "published" and MANIFEST not in folder.files:
        raise InputError(f"{folder.label} holds too little to audit alone: give it to --against after a run")
    ledger = Ledger()
    # Infinite distances and zero weights are ordinary here, and a NaN fails whichever comparison it reaches.
    with np.errstate(all="ignore"), serial_blas(scipy=False):
        manifest = check_hashes(folder, ledger)
        samples = check_samples(folder, manifest, ledger, home)
        config = manifest.get("config") if manifest else None
        cells = check_selections(folder, samples, config, effort, ledger)
        # Someone else's results may name any path, so only a trusted folder's own are followed.
        own = home if home == folder.root.resolve().parent else None
        sharded = check_sharded(folder, manifest, effort, ledger, own, data)
        _check_tables(
            folder, lambda: Evidence(folder, samples, cells, Prover(effort), ledger, sharded), ledger, home
        )
    return ledger


@contextmanager
def _open(path: str | Path, with_code: bool = False, with_shards: bool = False) -> Iterator[Folder]:
    """Of an archive, only the results are unpacked, unless its code is to run or its shards to be read."""
    if Path(path).is_file():
        with open_archive(path) as archive, archive.results(with_code, with_shards) as results:
            yield Folder(results, str(path))
        return
    if not any(Path(path, name).exists() for name in (MANIFEST, "tables", "samples")):
        hint = f"; did you mean {Path(path, 'results')}?" if Path(path, "results").is_dir() else ""
        raise InputError(f"{path} is not a results folder: it has no {MANIFEST}, tables or samples{hint}")
    yield Folder(path)


def _check_tables(
    folder: Folder, new_evidence: Callable[[], Evidence], ledger: Ledger, home: Path | None
) -> None:
    modules = load_all("checks", study_folders(home))
    checks = {table: check for module in modules for table, check in module.CHECKS.items()}
    for file in folder.current("tables", ".csv"):
        with ledger.reading(file):
            table = folder.table(table_name(file))
            if check := checks.get(table_name(file)):
                check(table, new_evidence())
    if folder.has("tables/claims.csv"):
        with ledger.reading("tables/claims.csv"):
            check_claims(folder, ledger, home)
    check_typeset(folder, ledger)
    check_paper(folder, ledger)
    for name in sorted(folder.tables):
        list_unchecked(folder.tables[name], ledger)
