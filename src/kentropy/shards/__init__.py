"""Data that is never in memory at once. A *shard* is one of its files, and a *piece* a part of a shard.

Two passes go through the shards. In each, what one shard gives is small and is merged with the others in
order, so the shards may be handled by one process or by a job each.

1. `survey` counts and samples the rows, and `whole` learns the encoding and the kernel from that.
2. `spreading` or `sampling` reduces the rows to a pool, from which the usual solvers choose.
"""
