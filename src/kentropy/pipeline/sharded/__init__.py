"""A data set in shards, as jobs. They run the steps of `kentropy.shards`, and only store what passes between.

    open → survey (each shard) → learn → reduce (each) → solve (each pool) → score (each) → gather

What a step gives for one shard is kept at once, under the hashes of all that decides it. A step that needs
such a thing makes it if it is missing, so the jobs for shards only share out the work.
"""
