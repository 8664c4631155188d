topic: grid

steps:
  sharded:
    tables: [shards, sharded_grid, sharded_rows]
    no_rows: [shards, sharded_grid, sharded_rows]
    sharded: true
