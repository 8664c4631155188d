"""The folder of compiled code. An entry is one file, written atomically, so that many jobs can share it."""

import hashlib
import os
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from kentropy.runtime.atomic import atomic_path

# Entries go once they have been unused for so long, and the least recently used go to keep within the size.
UNUSED_DAYS, MOST_BYTES = 30, 500 * 10**6
# The folder may be one that holds other files too.
_ENTRY = re.compile(r".+-[0-9a-f]{32}\.nbc")
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """Where compiled code is kept: `KENTROPY_CACHE_DIR`, or the user's cache folder."""
    return Path(os.environ.get("KENTROPY_CACHE_DIR") or platformdirs.user_cache_dir("kentropy"))


def read_entry(name: str) -> bytes | None:
    """None if it is absent or damaged. Damaged machine code would crash the process that ran it."""
    path = cache_folder() / f"{name}.nbc"
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if hashlib.sha256(content).digest() == checksum else None


def write_entry(name: str, content: bytes) -> None:
    """A full or read-only disk costs a compilation next time, and nothing else."""
    with suppress(OSError):
        _prune_once(cache_folder())
    with suppress(OSError), atomic_path(cache_folder() / f"{name}.nbc") as path:
        path.write_bytes(hashlib.sha256(content).digest() + content)


@cache
def _prune_once(folder: Path) -> None:
    entries = {path: path.stat() for path in folder.iterdir() if _ENTRY.fullmatch(path.name)}
    oldest, total = time.time() - UNUSED_DAYS * 86_400, 0
    for path in sorted(entries, key=lambda path: -entries[path].st_mtime):
        total += entries[path].st_size
        if total > MOST_BYTES or entries[path].st_mtime < oldest:
            path.unlink(missing_ok=True)
