"""Columns whose values lie on a circle or on the globe. Both are measured along the chord.

A chord grows with the arc, so the same pairs are nearest, and Laplace on it stays a proper kernel.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.tables import uses
from kentropy.tables.deciding import words_of
from kentropy.tables.table import Table
from kentropy.tables.uses import Quantity, Use

Decided = dict[str, tuple[Use, np.ndarray | None]]

EARTH_RADIUS_KM = 6371.0
_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "long", "lng", "longitude"}


@dataclass(kw_only=True)
class Circular(Quantity):
    """On a circle whose circumference is the period, so that small differences keep their units."""

    reader: Quantity
    period: float

    def read(self, table: Table) -> Floats:
        return self.points(self.reader.read(table))

    def points(self, values: Floats) -> Floats:
        angles = values % self.period * (math.tau / self.period)
        return np.column_stack([np.cos(angles), np.sin(angles)]) * (self.period / math.tau)

    def _as_typed(self, values: Floats) -> list[tuple[str, np.ndarray]]:
        turns = (np.arctan2(values[:, 1], values[:, 0]) / math.tau).round(12) % 1
        return [(self.name, turns * self.period)]


@dataclass(kw_only=True)
class Position(Quantity):
    """In kilometres along `axes`, which point east, north and up at the middle of the data."""

    latitude: Quantity
    longitude: Quantity
    axes: Floats = field(default_factory=lambda: np.eye(3))

    @property
    def sources(self) -> list[str]:
        return [self.latitude.name, self.longitude.name]

    def read(self, table: Table) -> Floats:
        return self.points(self.latitude.read(table), self.longitude.read(table))

    def points(self, latitudes: Floats, longitudes: Floats) -> Floats:
        for name, degrees, most in zip(self.sources, (latitudes, longitudes), (90, 360), strict=True):
            if (outside := np.abs(degrees) > most).any():
                raise InputError(
                    f"{degrees[outside][0]:g} in column {name!r}, row {outside.argmax()}, is not degrees "
                    f"from -{most} to {most}. Count it as blank with --missing, or add --no-position if "
                    f"{' and '.join(self.sources)} are not a latitude and a longitude"
                )
        north, east = np.radians(latitudes), np.radians(longitudes % 360)
        globe = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)
        # Not a matrix product, whose rounding can differ between equal rows.
        return EARTH_RADIUS_KM * sum(map(np.outer, globe, self.axes.T), np.zeros((len(north), 3)))

    def face(self, points: Floats) -> None:
        x, y, z = np.nanmean(points, axis=0)
        north, east = math.atan2(z, math.hypot(x, y)), math.atan2(y, x)
        up = np.array([math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)])
        eastward = np.array([-math.sin(east), math.cos(east), 0])
        self.axes = np.array([eastward, np.cross(up, eastward), up])

    def _as_typed(self, values: Floats) -> list[tuple[str, np.ndarray]]:
        x, y, z = (values @ self.axes).T
        angles = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round(9)
        return list(zip(self.sources[::-1], angles, strict=True))


def position_pairs(table: Table, names: list[str]) -> list[tuple[str, str]]:
    """The pairs that the user gave, or else columns whose names differ only as lat and lon do."""
    if table.options.position is not None:
        pairs = [table.find_all(pair) for pair in table.options.position]
        if any(len(pair) != 2 or not set(pair) <= set(names) for pair in pairs):
            raise InputError("--position takes two measured columns, as LATITUDE,LONGITUDE")
        return [(latitude, longitude) for latitude, longitude in pairs]
    words = {name: words_of(name).split() for name in names if "l" in name.lower()}
    latitudes, longitudes = (
        {
            tuple(word for word in own if word not in keys): name
            for name, own in words.items()
            if keys & set(own)
        }
        for keys in (_LATITUDE, _LONGITUDE)
    )
    return [
        (name, longitudes[rest]) for rest, name in latitudes.items() if longitudes.get(rest, name) != name
    ]


def as_position(decided: Decided, latitude: str, longitude: str) -> tuple[Position, Floats]:
    (north, latitudes), (east, longitudes) = (
        _scalar(decided, name, "--position") for name in (latitude, longitude)
    )
    use = Position(
        f"{latitude}/{longitude}", uses.POSITION, centre=np.zeros(3), latitude=north, longitude=east
    )
    points = use.points(latitudes, longitudes)
    use.blanks = int(np.isnan(points[:, 0]).sum())
    if use.blanks == len(points):
        raise InputError(f"no row has both {latitude!r} and {longitude!r}; add --no-position")
    use.face(points)
    return use, use.points(latitudes, longitudes)


def as_circular(decided: Decided, name: str, period: float) -> tuple[Circular, Floats]:
    reader, values = _scalar(decided, name, "--circular")
    use = Circular(name, uses.CIRCULAR, reader.blanks, centre=np.zeros(2), reader=reader, period=period)
    return use, use.points(values)


def _scalar(decided: Decided, name: str, option: str) -> tuple[Quantity, Floats]:
    use, values = decided[name]
    if not isinstance(use, Quantity) or use.width != 1 or values is None:
        raise InputError(f"{option} needs numbers, but column {name!r} is read as: {use.kind}")
    return use, values
