"""The environment in which jobs run under `--sdm conda`: this one's libraries, at the same versions."""

import sys
from importlib import metadata
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import kentropy
from kentropy.store.provenance import write_text

_FILE = Path(".snakemake/kentropy-environment.yaml")
_EXTRAS = ("", "graphs", "molecules", "sentences")


def write_environment() -> str:
    """Jobs import kentropy from where it is now, since results are stored under the hashes of that source."""
    python = f"python={sys.version_info.major}.{sys.version_info.minor}"
    # Some releases of conda take the usual `nodefaults` for a channel, and fail to find it.
    described: dict[str, object] = {"channels": ["conda-forge"]}
    described["dependencies"] = [python, "pip", {"pip": _pins()}]
    # Snakemake puts its own site-packages last on a job's path, which reaches any but an editable install.
    if (parent := Path(kentropy.__file__).parents[1]).name not in ("site-packages", "dist-packages"):
        described["variables"] = {"PYTHONPATH": str(parent)}
    write_text(_FILE, yaml.safe_dump(described))
    return str(_FILE.resolve())


def _pins() -> list[str]:
    """What kentropy needs, at any depth, and is installed. Snakemake runs outside the environment."""
    pins, pending = {}, _needs("kentropy", _EXTRAS)
    while pending:
        name = canonicalize_name((requirement := pending.pop()).name)
        if name not in pins and name not in ("kentropy", "snakemake"):
            try:
                pins[name] = metadata.version(name)
            except metadata.PackageNotFoundError:
                continue
            pending += _needs(name, ("", *requirement.extras))
    return [f"{name}=={version}" for name, version in sorted(pins.items())]


def _needs(name: str, extras: tuple[str, ...]) -> list[Requirement]:
    return [
        each
        for each in map(Requirement, metadata.requires(name) or [])
        if each.marker is None or any(each.marker.evaluate({"extra": extra}) for extra in extras)
    ]
