"""Runs a job's body only on the files that its result will be stored under the hashes of."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

from kentropy.runtime.errors import InputError
from kentropy.runtime.stamps import Watch, changed_in_use
from kentropy.runtime.user_code.finding import is_library
from kentropy.store.provenance import Check, Sources, sha256_if_readable

_THREAD_SETTINGS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@contextmanager
def job(snakemake: Any) -> Iterator[Check]:
    """Enter before importing anything numerical, since thread pools are sized on import.

    Yields the check that it makes at the end, for jobs that keep results along the way.
    """
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, str(snakemake.threads)))
    sys.stdout = sys.stderr = Path(snakemake.log[0]).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115
    guard = Guard(snakemake.params.get("sources", {}))
    try:
        yield guard.check
    except KeyboardInterrupt:
        sys.exit("Interrupted")
    guard.check()


class Guard:
    """Raises if a planned file is not as planned, or if the job runs local code that the plan lacks."""

    def __init__(self, sources: Sources) -> None:
        self._watch, self._seen = Watch(sources), set(sys.modules)
        self._planned = {Path(path).resolve() for path in sources}
        for path, digest in sources.items():
            if sha256_if_readable(path) != digest:
                raise changed_in_use(path)

    def check(self) -> None:
        self._watch.check()
        for name in sorted(sys.modules.keys() - self._seen):
            # Some modules answer every request for an attribute by importing more.
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if isinstance(file, str) and self._is_unplanned(name, Path(file).resolve()):
                raise InputError(
                    f"your code loads {file} by other means than an import statement, so an edit to it "
                    f"would go unnoticed. Write `import {name}`, and put its folder on PYTHONPATH if need be"
                )
            self._seen.add(name)

    def _is_unplanned(self, module: str, path: Path) -> bool:
        if path in self._planned or is_library(path) or not path.is_file():
            return False
        if path.is_relative_to(Path.cwd()):
            path = path.relative_to(Path.cwd())
        # Libraries write modules of their own to temporary and hidden folders.
        is_temporary = path.is_relative_to(Path(tempfile.gettempdir()).resolve())
        if is_temporary or any(part.startswith(".") for part in path.parts):
            return False
        # A package may be installed anywhere. Finding that out is slow, so it comes last.
        return module.partition(".")[0] not in metadata.packages_distributions()
