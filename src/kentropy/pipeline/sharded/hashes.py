"""A shard's SHA-256, which is computed again only after the file was written or moved."""

import time
from pathlib import Path

from kentropy.pipeline.solved import kept_path
from kentropy.runtime.errors import reading
from kentropy.runtime.stamps import Stamp, changed_in_use, stamp
from kentropy.store.provenance import file_sha256, write_text

# A file this young may be written again within one tick of its file system's clock.
_SETTLED_NANOSECONDS = 2e9


def hash_path(dataset: str, path: Path, stamped: Stamp) -> Path:
    return kept_path("hash_shards", dataset, path.as_posix(), str(stamped))


def shard_sha256(dataset: str, path: Path, stamped: Stamp) -> str:
    """Of the file as it was when it had this stamp."""
    kept, start = hash_path(dataset, path, stamped), time.time_ns()
    with reading(path):
        digest = kept.read_text() if kept.exists() else file_sha256(path)
    if stamped is None or stamp(path) != stamped:
        raise changed_in_use(path)
    if not kept.exists() and start - max(stamped[1:]) > _SETTLED_NANOSECONDS:
        write_text(kept, digest)
    return digest
