"""What `kentropy run` shows: progress, the causes of errors, and then the findings and where to look."""

import logging
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from kentropy.pipeline.findings import findings
from kentropy.progress import track
from kentropy.runtime.user_code.finding import is_library
from kentropy.store import layout
from kentropy.store.outside import as_the_user_wrote

_SECONDS_BETWEEN_LINES, _LOG_LINES, _MEASURES = 15, 12, 4
_WORTH_SAYING = ("Will exit after", "Terminating processes", "Trying to restart")
# Snakemake repeats a job's failure in these words, with the command that started the job.
_ECHOES = re.compile(
    r"CalledProcessError|Exiting because a job|At least one job|Removing output files|Job failed, going"
)
_FRAME = re.compile(r'  File "(.*)", line \d+')
_PLACE_IN_WORKFLOW = re.compile(r'^(\w+) in file ".*", line \d+:\n', re.MULTILINE)


class Console:
    """Snakemake's own log file keeps every record; this shows the few that a user acts on."""

    def __init__(self) -> None:
        self._start_folder = self._folder = Path.cwd()
        self._held: list[str] = []
        self._causes: set[str] = set()
        self._log_file = ""
        self._has_run = self._has_failed = self._is_stopped = self._is_finished = False
        self._bar = ExitStack()
        self._advance: Callable[[float], object] | None = None
        self._done, self._last_line = 0, time.monotonic()

    def show(self, record: logging.LogRecord) -> None:
        fields, text = vars(record), record.getMessage()
        event = str(fields.get("event"))
        if event == "workflow_started":
            self._folder = Path(fields.get("cwd", Path.cwd()))
        elif event == "progress":
            self._show_progress(fields["done"], fields["total"])
        elif event in ("job_error", "group_error"):
            for job in fields.get("job_error_info", [fields]):
                self._show_failed_job(job["rule_name"], job["log"])
        elif text.startswith("Complete log"):
            self._log_file = text.partition(": ")[2]
        elif event == "job_info" or text.startswith("Nothing to be done"):
            self._has_run = True
            if event != "job_info":
                self._say("Nothing to be done: the results are up to date.")
        elif record.levelno >= logging.WARNING or text.startswith(_WORTH_SAYING):
            self._has_failed |= record.levelno >= logging.ERROR
            self._is_stopped |= text.startswith("Terminating processes")
            if not _ECHOES.search(text):
                self._say(without_package_frames(_PLACE_IN_WORKFLOW.sub(r"\1: ", text)))
        elif not self._has_run:
            self._held.append(text)

    def finish(self) -> None:
        if self._is_finished:
            return
        self._is_finished = True
        self._bar.close()
        if self._has_run:
            self._say("\n".join(self._last_words()))
        elif not self._has_failed:
            # Something other than a run was asked for, such as --unlock, and this is its answer.
            self._say("\n".join(self._held))

    def _show_progress(self, done: int, total: int) -> None:
        if self._advance is None:
            self._advance = self._bar.enter_context(track(f"Running {total:,} jobs", total))
        self._advance(done - self._done)
        self._done = done
        if not sys.stderr.isatty() and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._say(f"{done:,} of {total:,} jobs done")

    def _show_failed_job(self, rule: str, logs: list[str]) -> None:
        self._has_failed = True
        # The end of the run names the bad data sets and failing claims that these rules look for.
        if rule.startswith("judge_") or self._is_stopped:
            return
        paths = [self._folder / log for log in logs]
        written = "".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())
        lines = without_package_frames(written).splitlines()[-_LOG_LINES:]
        cause = "\n".join(f"  {line}" for line in lines or ["It left no message; it may have been killed."])
        if (failure := f"{rule}\n{cause}") not in self._causes:
            self._causes.add(failure)
            self._say(f"Error in rule {rule} (log: {', '.join(map(self._near, paths))}):\n{cause}")

    def _last_words(self) -> Iterator[str]:
        if self._has_failed or self._is_stopped:
            outcome = "was stopped" if self._is_stopped else "failed"
            yield f"The run {outcome}. What was finished is kept, and the same command goes on from there."
        else:
            yield from findings(self._folder / layout.RESULTS, _MEASURES)
        papers = sorted((self._folder / layout.RESULTS).glob("paper/*.pdf"))
        places = [("Report", self._folder / layout.REPORT), *(("Paper", paper) for paper in papers)]
        places += [
            ("Results", self._folder / layout.RESULTS),
            ("Timings", self._folder / "timings"),
            ("Full log", Path(self._log_file)),
        ]
        yield from (
            f"{label + ':':<10}{self._near(path)}" for label, path in places if path.name and path.exists()
        )

    def _near(self, path: Path) -> str:
        is_within = path.is_relative_to(self._start_folder)
        return str(path.relative_to(self._start_folder) if is_within else path)

    def _say(self, text: str) -> None:
        if text.strip():
            clear_bar = "\r\033[K" if sys.stderr.isatty() else ""
            print(clear_bar + as_the_user_wrote(text, self._folder).strip("\n"), file=sys.stderr, flush=True)


def without_package_frames(text: str) -> str:
    """Of each traceback, the frames in the user's own code and the exception."""
    kept, is_hidden = [], False
    for line in text.splitlines():
        if frame := _FRAME.match(line):
            is_hidden = not _is_users(frame[1])
        elif not line.startswith("    "):
            is_hidden = False
        if not is_hidden and line.strip() and not line.startswith("Traceback (most recent call last)"):
            kept.append(
                re.sub(r"^kentropy\.[\w.]*InputError: ", "", line.replace(f"{Path.cwd()}{os.sep}", ""))
            )
    return "\n".join(kept)


def _is_users(file: str) -> bool:
    path, home = Path(file), layout.workflow_home()
    is_workflow = ".snakemake" in path.parts or path.is_relative_to(home / "workflow") or path.parent == home
    return not (file.startswith("<") or is_workflow or is_library(path))
