"""Optional dependencies, and what to say when one is missing."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from kentropy.runtime.errors import InputError

# Top-level module: what needs it, and the distribution that provides it.
_EXTRAS = {
    "networkx": ("Reading graph files", "networkx"),
    "rdkit": ("Reading molecules", "rdkit"),
    "sentence_transformers": ("Embedding sentences", "sentence-transformers"),
}


class MissingExtraError(ImportError, InputError):
    """An optional dependency is absent. As an InputError, the command reports it in one line."""


def require(module: str) -> ModuleType:
    """Import an optional module, or name the command that installs it."""
    package = module.partition(".")[0]
    if find_spec(package) is None:
        purpose, distribution = _EXTRAS[package]
        raise MissingExtraError(
            f"{purpose} needs {distribution}, which is not installed. "
            f"Install it with: python -m pip install {distribution}"
        )
    return import_module(module)
