"""Dates and times of day as people type them, as days since 1970 in UTC."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from kentropy.runtime.arrays import Floats

ORDERS = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}
_UNAMBIGUOUS = (
    *("%Y %m %d", "%Y %m", "%m %Y", "%d %b %y", "%b %y"),
    *(layout.format(month) for layout in ("%d {} %Y", "{} %d %Y", "{} %Y") for month in ("%b", "%B")),
)
_CLOCK = re.compile(
    r"(?:^|[ t,]+)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
# As Python, pandas and spreadsheets print one: "1 day, 2:00:00", "-1 days +23:00:00" or "126:00:00".
_DURATION = re.compile(r"(?:(-?\d+) days?,? ?\+?)?(?:(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?)?")
_SECONDS_A_DAY = 86_400


def parse_dates(texts: list[str], order: str) -> Floats:
    """NaN where a text is no date. `order` settles 01/02/2024; with dots the day always comes first."""
    return np.array([_days(text.strip(), order) for text in texts], dtype=float)


def is_duration(sample: list[str], days: Floats) -> bool:
    """Lengths of time are spelt like times of day, but do not all fit in one."""
    spelt = all(_DURATION.fullmatch(text.strip()) for text in sample)
    return spelt and bool(np.any((days < 0) | (days >= 1)))


def parse_iso(cells: np.ndarray) -> Floats | None:
    """The quick way, for a column of nothing but blanks and ISO dates without an offset."""
    cells = np.strings.rstrip(cells, "Z")
    if ((np.strings.find(cells, "-") == 4) | (cells == "")).all():
        with warnings.catch_warnings(action="error"), suppress(ValueError, Warning):
            return native_days(cells.astype("M8[us]"))
    return None


def native_days(stamps: np.ndarray) -> Floats:
    """For datetime64 or timedelta64."""
    since = stamps - np.datetime64(0, "D") if stamps.dtype.kind == "M" else stamps
    return since / np.timedelta64(1, "D")


def _days(text: str, order: str) -> float:
    if _ISO.match(text):
        with suppress(ValueError):
            return _since_1970(datetime.fromisoformat(text))
    if ":" in text and (duration := _DURATION.fullmatch(text)):
        whole, hours, minutes, seconds = (float(part or 0) for part in duration.groups())
        return whole + ((hours * 60 + minutes) * 60 + seconds) / _SECONDS_A_DAY
    clock = _CLOCK.search(text) if len(text) < 50 else None
    if clock is None:
        return _calendar_day(text, order)
    hour, minute, second, half, sign, offset_hours, offset_minutes = clock.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    offset = (int(offset_hours or 0) * 60 + int(offset_minutes or 0)) * (-1 if sign == "-" else 1)
    seconds = (hours * 60 + int(minute) - offset) * 60 + float(second or 0)
    return (_calendar_day(text[: clock.start()], order) if clock.start() else 0) + seconds / _SECONDS_A_DAY


@lru_cache(maxsize=1 << 16)
def _calendar_day(text: str, order: str) -> float:
    words = re.split(r"[-/., ]+", text)
    # With dots and a short year, 1.2.10 is more likely a version.
    if 2 <= len(words) <= 3 and words[-1].isdigit() and not re.fullmatch(r"\d\.\d+\.\d\d|\d+[.,]\d+", text):
        for layout in _UNAMBIGUOUS + ORDERS["day-first" if "." in text else order]:
            with suppress(ValueError):
                return _since_1970(datetime.strptime(" ".join(words), layout))
    return np.nan


def _since_1970(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() / _SECONDS_A_DAY
