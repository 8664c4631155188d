"""The one exception that blames the user."""

from collections.abc import Iterator
from contextlib import contextmanager

# What opening a path that the user named can raise. Other errors, such as a full disk, are the machine's.
_UNUSABLE_PATH = FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError


class InputError(ValueError):
    """Data, arguments or a config that cannot be used. Any other exception is a bug."""


@contextmanager
def reading(path: object) -> Iterator[None]:
    """A file of the user's that is absent or closed to us is bad input."""
    try:
        yield
    except _UNUSABLE_PATH as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
