"""One pass through the shards in this process, with the next piece being read meanwhile."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import TypeVar

from kentropy.progress import track
from kentropy.runtime.threads import thread_count

Item = TypeVar("Item")


def by_shard(
    read: Callable[[int], Iterable[Item]],
    shards: Iterable[int],
    label: str,
    rows: float,
    length: Callable[[Item], int],
) -> Iterator[tuple[int, Iterator[Item]]]:
    """Each shard that has rows, with what `read` gives for it, under a progress bar for so many `rows`."""
    with track(label, rows) as advance:

        def counted(pairs: Iterable[tuple[int, Item]]) -> Iterator[Item]:
            for _, item in pairs:
                yield item
                advance(length(item))

        pairs = ahead((shard, item) for shard in shards for item in read(shard))
        for shard, own in groupby(pairs, key=lambda pair: pair[0]):
            yield shard, counted(own)


def ahead(items: Iterator[Item]) -> Iterator[Item]:
    """One item ahead, and no more, so that memory does not grow with the threads."""
    if thread_count() == 1:
        yield from items
        return
    with ThreadPoolExecutor(1, thread_name_prefix="kentropy-reader") as reader:
        coming = reader.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = reader.submit(next, items, None)
            yield item
