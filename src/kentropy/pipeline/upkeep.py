"""What a run does before its first job and after its last, so that results/ holds nothing outdated."""

import shutil
import sys
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from kentropy.pipeline import solved
from kentropy.pipeline.manifest import manifest_text
from kentropy.pipeline.plan import Plan
from kentropy.pipeline.report import report_task
from kentropy.pipeline.sharded.sweep import ShardedSweep
from kentropy.pipeline.survey import Survey, header, survey
from kentropy.pipeline.sweep import Sweep
from kentropy.pipeline.verdict import failures
from kentropy.store import layout
from kentropy.store.outside import as_the_user_wrote
from kentropy.store.provenance import signed, write_text

_NAMED_FILES = 3


class Upkeep:
    """Everything is worked out on demand, by when the rule files have filled in the plan."""

    def __init__(self, plan: Plan, sweeps: Mapping[str, Sweep], sharded: Mapping[str, ShardedSweep]) -> None:
        self._plan, self._sweeps, self._sharded = plan, sweeps, sharded
        self._moved: set[str] = set()

    @cached_property
    def tasks(self) -> dict[str, dict[str, Any]]:
        """By rule, for the rules that leave a provenance record."""
        tasks = {step.rule: step.task(list(self._sweeps)) for step in self._plan.studies}
        tasks |= {step.rule: step.task() for step in self._plan.drawings}
        tasks |= {step.rule: step.task() for step in self._plan.paper}
        return tasks | {"write_report": report_task(self._plan.config)}

    def is_current(self, result: str) -> bool:
        """A data set that was left out never is, since what stopped it may have been put right."""
        return result in self._before.current and not self.was_left_out(result)

    def was_left_out(self, result: str) -> bool:
        return result.endswith(".npz") and "error" in header(result)

    def is_from_another_sample(self, dataset: str, batch: str) -> bool:
        """Dates cannot tell, since results may have been put back from a copy."""
        digest = self._before.current.get(layout.sample_path(dataset))
        return Path(batch).exists() and header(batch).get("sample_sha256") != digest

    def has_current_timings(self) -> bool:
        digests = [self._before.current.get(layout.selections_path(name)) for name in self._sweeps]
        stamp = Path(layout.TIMES_STAMP)
        return stamp.exists() and stamp.read_text() == signed(self._plan.timing_task(), *digests)["task_hash"]

    def is_due(self) -> bool:
        """Whether there is upkeep to do even if no result has to be made."""
        path = Path(layout.MANIFEST)
        stored = path.read_bytes() if path.exists() else None
        return bool(self._before.outdated) or stored != self._manifest(self._before).encode()

    def start(self, forced: Collection[tuple[str, str]]) -> None:
        """Each rule and data set in `forced` is computed again, whatever was kept of it."""
        Path(layout.MANIFEST).unlink(missing_ok=True)
        for selections in Path().glob(layout.selections_path("*")):
            solved.remember(selections)
        for rule, dataset in forced:
            solved.forget(rule, dataset)
        self._set_aside(self._survey())

    def finish(self) -> None:
        """Failures are repeated here, since other output may have pushed them out of view."""
        found = self._survey()
        try:
            self._set_aside(found)
            write_text(layout.MANIFEST, self._manifest(found))
        except OSError as error:
            sys.exit(f"Could not write {layout.MANIFEST}: {error.strerror}. Run again to write it.")
        solved.prune()
        if gone := sorted(self._moved - found.current.keys()):
            more = f" and {len(gone) - _NAMED_FILES} more" if len(gone) > _NAMED_FILES else ""
            listed = ", ".join(gone[:_NAMED_FILES]) + more
            print(f"Outdated results were moved to {layout.REMOVED}/: {listed}", file=sys.stderr)
        for failure in failures(found.current):
            print(as_the_user_wrote(failure, Path()), file=sys.stderr)

    @cached_property
    def _before(self) -> Survey:
        return self._survey()

    def _survey(self) -> Survey:
        return survey(self._sweeps, self._sharded, self.tasks, [*self._plan.result_files(), layout.REPORT])

    def _manifest(self, found: Survey) -> str:
        return manifest_text(self._plan, self._sweeps, list(self.tasks), found)

    def _set_aside(self, found: Survey) -> None:
        # Records go last, since after a kill they tell which files a former plan wrote.
        for path in sorted(found.outdated, key=lambda path: path.endswith(".json")):
            layout.removed_path(path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, layout.removed_path(path))
            self._moved.add(path)
