"""Files that appear whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_path(destination: str | Path) -> Iterator[Path]:
    """Yield a hidden path beside `destination`, with the same suffix, and move it there on success.

    A file that is replaced passes on its permissions, so that a private one stays private throughout.
    """
    destination = Path(destination).resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = destination.with_name(f".partial-{os.urandom(6).hex()}-{destination.name}")
    try:
        earlier = destination.stat() if destination.is_file() else None
        if earlier:
            partial.touch(0o600)
        yield partial
        if earlier:
            # Windows has no groups, and only a member may give a file to one.
            with suppress(AttributeError, PermissionError):
                os.chown(partial, -1, earlier.st_gid)
            partial.chmod(stat.S_IMODE(earlier.st_mode))
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)
