"""Notices that a file was written while it was in use, even if it was then put back as it had been."""

from collections.abc import Iterable
from pathlib import Path
from stat import S_ISREG

from kentropy.runtime.errors import InputError

Stamp = tuple[int, int, int] | None


def stamp(path: str | Path) -> Stamp:
    """Differs after any write. None for what is absent or is not a regular file, such as a pipe."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return (status.st_size, status.st_mtime_ns, status.st_ctime_ns) if S_ISREG(status.st_mode) else None


class Watch:
    """Files that must stay as they are now."""

    def __init__(self, paths: Iterable[str | Path]) -> None:
        self._stamps = {path: stamp(path) for path in paths}

    def check(self) -> None:
        for path, first in self._stamps.items():
            if stamp(path) != first:
                raise changed_in_use(path)


def changed_in_use(path: str | Path) -> InputError:
    return InputError(f"{path} changed while it was in use; run the command again")
