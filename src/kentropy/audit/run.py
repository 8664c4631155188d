"""A whole audit: the hashes, then samples, selections, tables and claims, each from the ones before."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from kentropy.audit.against import Tolerance, compare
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
) -> Ledger:
    """`effort` multiplies every limit on work. `rtol` and `atol` apply to the comparison with `against`.

    A user's code runs from the working folder, or with `trust` from the folder that holds the results.
    """
    folder, other = _open(results), None if against is None else _open(against)
    if folder.root.name == "published" and MANIFEST not in folder.files:
        raise InputError(f"{results} holds too little to audit alone: give it to --against after a run")
    ledger, home = Ledger(), trusted_home(folder.root, trust)
    # Infinite distances and zero weights are ordinary here, and a NaN fails whichever comparison it reaches.
    with np.errstate(all="ignore"), serial_blas(scipy=False):
        manifest = check_hashes(folder, ledger)
        samples = check_samples(folder, manifest, ledger, home)
        config = manifest.get("config") if manifest else None
        cells = check_selections(folder, samples, config, effort, ledger)
        _check_tables(folder, lambda: Evidence(folder, samples, cells, Prover(effort), ledger), ledger, home)
        if other is not None:
            compare(folder, other, Tolerance(rtol, atol), ledger)
    return ledger


def _open(path: str | Path) -> Folder:
    if not any(Path(path, name).exists() for name in (MANIFEST, "tables", "samples")):
        hint = f"; did you mean {Path(path, 'results')}?" if Path(path, "results").is_dir() else ""
        raise InputError(f"{path} is not a results folder: it has no {MANIFEST}, tables or samples{hint}")
    return Folder(path)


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
