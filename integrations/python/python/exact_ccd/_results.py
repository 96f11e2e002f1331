"""What queries return. One result is an object, and a list of them is a NumPy record array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Reals, Step

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]


class Kind(IntEnum):
    """Which two primitives a query's points describe, and in which order."""

    VERTEX_FACE = 0
    """`[vertex, f0, f1, f2]`"""
    EDGE_EDGE = 1
    """`[a0, a1, b0, b1]`"""
    VERTEX_EDGE = 2
    """`[vertex, e0, e1]`"""
    VERTEX_VERTEX = 3
    """`[a, b]`"""

    @property
    def point_count(self) -> int:
        return (4, 4, 3, 2)[self]


def pair_step(kind: int, start: ArrayLike, end: ArrayLike, name: str = "start") -> Step:
    """The points of a pair: as many as its kind has, or four of which the rest are not read."""
    count = Kind(kind).point_count
    shape = (4 if count == 4 else (count, 4), _arrays.PLANE_OR_SPACE)
    return _arrays.double_step(start, end, shape, name)


@dataclass(frozen=True, eq=False)
class Contact:
    """The closest points of two primitives at one time, in floating point."""

    points: Floats
    """Two rows: the point on the first primitive, and the one on the second."""
    weights: Floats
    """Four numbers, with which the pair's vertices sum to the first point minus the second."""
    distance: float
    normal: Floats
    """Of unit length, from the second primitive towards the first, or the side that it came from."""


def contact_of(found: _native._Contact, dimension: int) -> Contact:
    points, weights, distance, normal = found
    return Contact(
        np.array(points)[:, :dimension],
        np.array(weights),
        distance,
        np.array(normal[:dimension]),
    )


@dataclass(frozen=True)
class Pair:
    """Two primitives of a mesh."""

    kind: Kind
    vertices: tuple[int, int, int, int]
    """In the order of the kind, the last repeated when there are fewer than four.

    Those of a face or an edge ascend, and of two edges or two vertices the smaller is first.
    """
    triangle: int | None
    """The index of a vertex-face pair's face."""


Filter: TypeAlias = Callable[[Pair], object]


def pair_of(row: Sequence[int]) -> Pair:
    kind, a, b, c, d, triangle = row
    return Pair(Kind(kind), (a, b, c, d), None if triangle < 0 else triangle)


def on_rows(keeps: Filter | None) -> _native._Filter | None:
    """A filter in the form that `_native` calls."""
    if keeps is None:
        return None
    if not callable(keeps):
        raise TypeError(f"filter must be a function, not {type(keeps).__name__}")
    return lambda row: keeps(pair_of(row))


@dataclass(frozen=True)
class Impact(Pair):
    """A pair that collides during a step."""

    time: float
    """Exact, and then rounded down."""

    def contact(self, start: ArrayLike, end: ArrayLike) -> Contact:
        """The closest points and the normal at that time, for the step that it was found in."""
        first, second = _arrays.step(start, end, (None, _arrays.PLANE_OR_SPACE))
        rows = _arrays.indices("vertices", self.vertices, (4,), len(first))
        step = pair_step(self.kind, first[rows], second[rows])
        return contact_of(_native.contact(self.kind, step, self.time), first.shape[1])


def impact_of(found: _native._Impact | None) -> Impact | None:
    if found is None:
        return None
    pair = pair_of(found[0])
    return Impact(pair.kind, pair.vertices, pair.triangle, found[1])


@dataclass(frozen=True)
class Inversion:
    """A tetrahedron that loses its volume, or in a plane a triangle that loses its area."""

    element: int
    time: float


class _Records(np.recarray[Any, np.dtype[np.void]]):
    # NumPy's stubs say that this is always "numpy.rec".
    __module__: str  # type: ignore[assignment]
    # The layouts are those of records.rs.
    _fields: ClassVar[list[tuple[Any, ...]]]

    if TYPE_CHECKING:
        # A selection of records keeps its fields, which NumPy's stubs do not know.
        def __getitem__(self, key: Any, /) -> Any: ...

    @classmethod
    def _of(cls, data: memoryview) -> Self:
        return np.frombuffer(data, cls._layout()).view(cls)

    @classmethod
    @cache
    def _layout(cls) -> np.dtype[Any]:
        """It is kept, since reading the fields takes longer than a small query does."""
        return np.dtype((np.record, cls._fields))


class Pairs(_Records):
    """A record array with the fields of `Pair`. `triangle` is -1 where there is none."""

    kind: Integers
    vertices: Integers
    triangle: Integers
    _fields: ClassVar[list[tuple[Any, ...]]] = [
        ("kind", "i8"),
        ("vertices", "i8", 4),
        ("triangle", "i8"),
    ]


class Impacts(Pairs):
    """A record array of pairs, with the time of each."""

    time: Floats
    _fields = Pairs._fields + [("time", "f8")]


class ContactPoints(Pairs):
    """A record array of constraints: `normal · Σ weights[i] x[vertices[i]] ≥ gap`.

    In a plane too the normal has three components, of which the last is 0.
    """

    features: Integers
    """For each side, the vertices of the vertex, edge or face that its point is in, padded with -1."""
    weights: Floats
    """Those of the first primitive sum to 1, and those of the second to -1."""
    normal: Floats
    distance: Floats
    """The constraint's left side at the start of the step."""
    gap: Floats
    _fields = Pairs._fields + [
        ("features", "i8", (2, 3)),
        ("weights", "f8", 4),
        ("normal", "f8", 3),
        ("distance", "f8"),
        ("gap", "f8"),
    ]


class Impulses(Pairs):
    """A record array of what contacts did: `vertices[i]` received `weights[i] * impulse`."""

    weights: Floats
    normal: Floats
    impulse: Floats
    """Mass times displacement, with friction. Divide by the step's length for momentum."""
    _fields = Pairs._fields + [
        ("weights", "f8", 4),
        ("normal", "f8", 3),
        ("impulse", "f8", 3),
    ]


class Intersections(_Records):
    """A record array of two triangles, loose edges or particles that meet."""

    triangles: Integers
    """The index of each of the two, or -1 if it is no triangle."""
    vertices: Integers
    """The vertices of each of the two, padded with -1 to three."""
    _fields: ClassVar[list[tuple[Any, ...]]] = [
        ("triangles", "i8", 2),
        ("vertices", "i8", (2, 3)),
    ]


class Faults(Intersections):
    """A record array of two elements that intersect or are too close, in their layers' own indices."""

    layers: Integers
    """The layer of each of the two, the inner one first."""
    _fields = Intersections._fields + [("layers", "i8", 2)]


def positions_of(data: memoryview, like: Reals) -> Reals:
    """Rows of three numbers, in the precision and the dimension of a frame."""
    rows = np.frombuffer(data, like.dtype).reshape(-1, 3)
    return np.ascontiguousarray(rows[:, : like.shape[1]])


@dataclass(frozen=True, eq=False)
class SafeStep:
    """As much of a step as is clear."""

    time: float
    """The share that was taken: 1 for all of it, and 0 when it starts in contact."""
    positions: Reals | None
    """Where to move to, clear as they are rounded. None when the step starts in contact."""
    impact: Impact | None
    """The first impact of the whole step, if that cut it short."""
    in_contact: Pair | None
    """The first of the pairs that are within their gap at the start."""


@dataclass(frozen=True, eq=False)
class LocalStep:
    """A step in which each vertex goes as far as it can."""

    positions: Reals
    shares: Floats
    """The share of its own step that each vertex takes."""
    in_contact: Pairs
    """The pairs that are in contact at the start. Their vertices stay there."""


@dataclass(frozen=True, eq=False)
class SolidStep(LocalStep):
    """A step in which also no tetrahedron loses its volume."""

    time: float
    """The least of the shares."""
    flat: Integers
    """Tetrahedra that start with no volume, and so hold their vertices."""
    impact: Impact | None
    inversion: Inversion | None
