"""The jobs that take one data set from its config entry to its stored selections."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from kentropy.methods import method_hash
from kentropy.pipeline.batches import plan_batches
from kentropy.pipeline.datasets import Entry, recipe, user_files
from kentropy.pipeline.jobs import file_sha256, signed
from kentropy.pipeline.plan import code_hash


class Sweep:
    """A batch is named by the hash of its task, so a change to the grid leaves the other batches in place."""

    def __init__(self, entry: Entry, grid: Mapping[str, Any]) -> None:
        code = {
            "source_hash": code_hash("kentropy.pipeline.solve"),
            "method_hashes": {name: method_hash(name) for name in grid["methods"]},
        }
        batches = plan_batches(entry, grid)
        tasks = [signed({**code, "cells": json.dumps(batch.cells)}) for batch in batches]
        names = [task["task_hash"][:16] for task in tasks]
        self._entry = entry
        self.batches = dict(zip(names, batches, strict=True))
        self.batch_tasks = dict(zip(names, tasks, strict=True))
        self.gather_task = signed(code, sorted(cell for batch in batches for cell in batch.cells))

    @cached_property
    def sample_task(self) -> dict[str, Any]:
        """Made on demand, since it reads the user's files, and every job on a cluster makes a Sweep."""
        task = {"recipe": recipe(self._entry), "source_hash": code_hash("kentropy.datasets.build")}
        return signed(task, *map(file_sha256, user_files(self._entry)))
