"""What an audit found: how much agreed, what did not, and what it could not check."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple


class Withheld(Exception):
    """A check needs what an archive without data has left out."""


class Finding(NamedTuple):
    """`place` is a row, a line or the like, and empty for the whole file."""

    file: str
    place: str
    message: str

    def __str__(self) -> str:
        text = f"{', '.join(filter(None, (self.file, self.place)))}: {self.message}"
        # The folder's text must not be able to drive a terminal.
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


@dataclass
class Ledger:
    agreed: Counter[str] = field(default_factory=Counter)
    failures: list[Finding] = field(default_factory=list)
    unchecked: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    # How the run differs from another in what it was asked, which is no discrepancy.
    contrasts: dict[str, list[Finding]] = field(default_factory=dict)

    def contrast(self, kind: str, subject: str, message: str) -> None:
        self.contrasts.setdefault(kind, []).append(Finding(subject, "", message))

    def fail(self, file: str, place: str, message: str) -> None:
        self.failures.append(Finding(file, place, message))

    def skip(self, file: str, reason: str, place: str = "") -> None:
        self.unchecked.setdefault((file, reason), []).append(place)

    def record(self, kind: str, file: str, place: str, problems: list[str]) -> None:
        """One more of `kind` agreed, unless there are problems."""
        self.failures += [Finding(file, place, problem) for problem in problems]
        if not problems:
            self.agreed[kind] += 1

    @contextmanager
    def reading(self, file: str, place: str = "") -> Iterator[None]:
        """A damaged file can make a check raise anything. That is a failure, and the other checks go on."""
        try:
            yield
        except Withheld as error:
            self.skip(file, f"it rests on {error}, which the archive leaves out", place)
        except KeyError as error:
            self.fail(file, place, f"lacks {error}")
        except Exception as error:
            self.fail(file, place, f"cannot be checked: {getattr(error, 'strerror', None) or error}")

    def not_checked(self) -> list[Finding]:
        return [Finding(file, _listed(places), reason) for (file, reason), places in self.unchecked.items()]


def _listed(places: list[str]) -> str:
    places = list(dict.fromkeys(places))
    return places[0] if len(places) == 1 else f"{places[0]} and {len(places) - 1:,} more"
