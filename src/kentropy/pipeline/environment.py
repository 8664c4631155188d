"""The code and the packages that a run used."""

import json
import platform
import re
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import kentropy
from kentropy.store.layout import workflow_home
from kentropy.store.provenance import file_sha256, signed

_SOURCE_SUFFIXES = {".py", ".j2", ".smk", ".yaml", ".rst"}


@cache
def describe_environment() -> dict[str, Any]:
    """Nothing here names the machine, the user or the time, so that two runs give the same bytes."""
    return {
        "kentropy": kentropy.__version__,
        "source_hash": _whole_source_hash(),
        "commit": _commit(),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "packages": _packages(),
    }


def _whole_source_hash() -> str:
    """The same for a checkout and for a wheel built from it."""
    package, home = Path(kentropy.__file__).parent, workflow_home()
    hashes = {"Snakefile": file_sha256(home / "Snakefile")}
    for folder in (package, home / "workflow"):
        for path in folder.rglob("*"):
            name = path.relative_to(folder)
            if path.suffix in _SOURCE_SUFFIXES and name.parts[0] != "shipped" and path.is_file():
                hashes[f"{folder.name}/{name.as_posix()}"] = file_sha256(path)
    return signed(hashes)["task_hash"]


def _commit() -> str | None:
    """Of kentropy's own checkout, with `-modified` if the source has changed since."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(workflow_home()), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    if not (workflow_home() / ".git").exists():
        return _installed_commit()
    try:
        changes = git("status", "--porcelain", "--", "src", "workflow", "Snakefile")
        return git("rev-parse", "HEAD") + ("-modified" if changes else "")
    except (OSError, subprocess.CalledProcessError):
        return None


def _installed_commit() -> str | None:
    """An installer that was given a git address records the commit beside the package."""
    for package in metadata.distributions(name="kentropy", path=[str(Path(kentropy.__file__).parents[1])]):
        return json.loads(package.read_text("direct_url.json") or "{}").get("vcs_info", {}).get("commit_id")
    return None


def _packages() -> dict[str, str]:
    """All that are installed, since the user's code may import any. Of two namesakes, the first is used."""
    versions: dict[str, str] = {}
    for fields in (package.metadata for package in metadata.distributions()):
        if "Name" in fields:
            versions.setdefault(re.sub(r"[-_.]+", "-", fields["Name"]).lower(), fields["Version"])
    return {name: versions[name] for name in sorted(versions) if name != "kentropy"}
