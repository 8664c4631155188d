"""The jobs that take one data set from its config entry to its stored selections."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from kentropy.datasets.expanding import Entry
from kentropy.datasets.recipes import generator_code, kernel_code, recipe
from kentropy.methods import expand_methods, method_code
from kentropy.pipeline.batches import Batch, plan_batches, plan_entropies
from kentropy.pipeline.job_code import code_files, code_hash
from kentropy.store.provenance import Sources, sha256_if_readable, signed

_BUILD, _SOLVE = "kentropy.datasets.build", "kentropy.pipeline.solve"


class Sweep:
    """A batch is named by the hash of its task, so a change to the grid leaves the other batches in place."""

    def __init__(self, entry: Entry, grid: Mapping[str, Any]) -> None:
        specs = expand_methods(grid["methods"])
        methods = {label: method_code(spec) for label, spec in specs.items()}
        source = {"source_hash": code_hash(_SOLVE, readers=False)}
        hashes = {label: method.hash for label, method in methods.items()}
        code = source | {"methods": specs, "method_hashes": hashes}
        batches, entropies = plan_batches(entry, grid), plan_entropies(entry, grid)
        self._entry = entry
        self._kernel_content, self.kernel_sources = kernel_code(entry)
        self._generator_content, self._generator_sources = generator_code(entry)
        self.family = entry.get("family", entry["name"])

        self.entropy_tasks = _by_name(source | {"scales": batch.scales} for batch in entropies)
        self.entropies = dict(zip(self.entropy_tasks, entropies, strict=True))
        self._entropy_names = {scale: name for name, job in self.entropies.items() for scale in job.scales}
        self.entropy_sources = code_files(_SOLVE) | self.kernel_sources

        self.batch_tasks = _by_name(code | {"cells": json.dumps(batch.cells)} for batch in batches)
        self.batches = dict(zip(self.batch_tasks, batches, strict=True))
        self.batch_sources = dict(self.entropy_sources)
        self.user_code = self.kernel_sources | self._generator_sources
        for method in methods.values():
            self.batch_sources |= method.library_files | method.user_files
            self.user_code |= method.user_files
        self.gather_task = signed(code, sorted(cell for batch in batches for cell in batch.cells))

    def entropies_for(self, batch: Batch) -> list[str]:
        """The names of the jobs that measure the sample's entropy at this batch's scales."""
        return list(dict.fromkeys(self._entropy_names[scale] for scale in batch.scales))

    @cached_property
    def sample_task(self) -> dict[str, Any]:
        is_file = "file" in self._entry or self._entry.get("bundled") == "nci"
        task = {"recipe": recipe(self._entry), "source_hash": code_hash(_BUILD, readers=is_file)}
        inputs = signed({}, *self._data_file.values(), *self._kernel_content, *self._generator_content)
        return signed(task | {"inputs_hash": inputs["task_hash"]})

    @property
    def sample_sources(self) -> Sources:
        return code_files(_BUILD) | self.kernel_sources | self._generator_sources | self._data_file

    @cached_property
    def _data_file(self) -> Sources:
        """Read on demand, since it may be large, and every job on a cluster makes a Sweep."""
        path = self._entry.get("file")
        return {path: sha256_if_readable(path)} if path else {}


def _by_name(tasks: Iterable[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    return {task["task_hash"][:16]: task for task in map(signed, tasks)}
