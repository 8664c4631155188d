import logging

import numpy as np
import pandas as pd

from kentropy.cli.console import Console
from kentropy.pipeline.findings import findings

TRACEBACK = """Traceback (most recent call last):
  File "{library}", line 3, in solve
    return method(X)
           ^^^^^^^^^
  File "{home}/mine.py", line 2, in pick
    return 1 / 0
ZeroDivisionError: division by zero
"""


def shown(capsys, *records):
    console = Console()
    for fields in records:
        console.show(logging.makeLogRecord({"levelno": logging.INFO, **fields}))
    console.finish()
    return capsys.readouterr().err.splitlines()


def write_grid(home):
    rows = [
        ("a", 1, 2, "x", 2.0, 0.5),
        ("a", 1, 2, "y", 1.5, 0.1),
        ("a", 1, 3, "x", 3, 0.0),
        ("a", 1, 3, "y", 2, 0.0),
    ]
    (home / "results/tables").mkdir(parents=True)
    columns = ["dataset", "grid_scale", "n", "method", "effective_count", "divergence"]
    pd.DataFrame(rows, columns=columns).to_csv(home / "results/tables/grid_summary.csv", index=False)


def test_findings_count_first_places_and_ties(tmp_path):
    write_grid(tmp_path)
    highest, lowest = findings(tmp_path / "results")
    assert highest == "Highest effective count: x in 2 of 2 cases (data set, ℓ and N)."
    assert lowest == "Lowest divergence: y in 2 of 2 cases (data set, ℓ and N), x in 1."


def test_findings_rank_methods_as_a_user_gets_them(tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/comparison_ranking.csv").write_text(
        "family,axes,n,measure,setting,rank,method,weights,verdict\n"
        "a,,2,mmd,default,1,x,cells,best\na,,2,mmd,default,2,y,own,worse\na,,2,mmd,default,3,x,own,worse\n"
        "a,,2,mmd,tuned,1,x,own,best\na,,4,mmd,default,1,y,own,best\n"
    )
    assert findings(tmp_path) == [
        "Best mmd: y in 2 of 2 cases (data set and N). Significantly ahead of all others: y in 1."
    ]


def test_a_successful_run_ends_with_its_findings_and_no_job_is_listed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_grid(tmp_path)
    jobs = [{"event": "job_info", "msg": "Running"}, {"event": "progress", "done": 1, "total": 1}] * 200
    assert shown(capsys, {"msg": "Building DAG"}, *jobs) == [
        *findings(tmp_path / "results"),
        "Results:  results",
    ]


def test_a_failed_job_shows_its_cause_once_and_only_the_users_frames(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.log").write_text(TRACEBACK.format(library=np.__file__, home=tmp_path))
    failure = {"event": "job_error", "rule_name": "solve_batch", "log": ["job.log"]}
    assert shown(capsys, failure, failure) == [
        "Error in rule solve_batch (log: job.log):",
        '    File "mine.py", line 2, in pick',
        "      return 1 / 0",
        "  ZeroDivisionError: division by zero",
    ]
