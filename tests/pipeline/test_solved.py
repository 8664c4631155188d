import os
import time

from kentropy.pipeline import solved


def test_only_the_oldest_of_long_unused_work_is_pruned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(solved, "IDLE_BYTES", 150_000)
    days = {"recent": 29, "used again": 400, "idle": 31, "older": 32, "oldest": 90}
    paths = {name: solved.kept_path("solve_batch", "cloud", name) for name in days}
    for name, path in paths.items():
        file = path if name == "oldest" else path / "cells.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(bytes(100_000))
        os.utime(path, (0, time.time() - days[name] * 86_400))
    solved.kept_path("solve_batch", "cloud", "used again")
    solved.prune()
    assert [name for name, path in paths.items() if path.exists()] == ["recent", "used again", "idle"]
