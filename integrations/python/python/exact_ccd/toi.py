"""The time of impact: the first time at which two primitives are at most `gap` apart.

It is exact and then rounded down, or None if there is none. It is 0 for a pair that starts within
the gap. A pair's points are rows of three coordinates, or of two in a plane.
"""

from __future__ import annotations

from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import real, vector
from ._results import Inversion, Kind, pair_step

__all__ = [
    "edge_edge",
    "first_inversion",
    "tetrahedron",
    "until",
    "vertex_edge",
    "vertex_face",
    "vertex_plane",
    "vertex_vertex",
]


def until(
    kind: Kind, start: ArrayLike, end: ArrayLike, gap: float = 0.0, bound: float = 1.0
) -> float | None:
    """The time of impact of a pair of any kind, if it is at most `bound`."""
    step = pair_step(kind, start, end)
    return _native.until(kind, step, real("gap", gap), real("bound", bound))


def vertex_face(start: ArrayLike, end: ArrayLike, gap: float = 0.0) -> float | None:
    """The time of impact of `[vertex, f0, f1, f2]`."""
    return until(Kind.VERTEX_FACE, start, end, gap)


def edge_edge(start: ArrayLike, end: ArrayLike, gap: float = 0.0) -> float | None:
    """The time of impact of `[a0, a1, b0, b1]`."""
    return until(Kind.EDGE_EDGE, start, end, gap)


def vertex_edge(start: ArrayLike, end: ArrayLike, gap: float = 0.0) -> float | None:
    """The time of impact of `[vertex, e0, e1]`."""
    return until(Kind.VERTEX_EDGE, start, end, gap)


def vertex_vertex(start: ArrayLike, end: ArrayLike, gap: float = 0.0) -> float | None:
    """The time of impact of `[a, b]`: with a gap, that of two balls whose radii sum to it."""
    return until(Kind.VERTEX_VERTEX, start, end, gap)


def vertex_plane(
    start: ArrayLike,
    end: ArrayLike,
    point: ArrayLike,
    normal: ArrayLike,
    gap: float = 0.0,
) -> float | None:
    """The time of impact of a vertex and all that is behind a plane. The normal points out of it."""
    plane = vector("point", point), vector("normal", normal)
    return _native.vertex_plane(
        vector("start", start), vector("end", end), plane, real("gap", gap)
    )


def tetrahedron(start: ArrayLike, end: ArrayLike) -> float | None:
    """The first time at which a tetrahedron has no volume."""
    first = first_inversion(*_arrays.step(start, end, (4, 3)), [[0, 1, 2, 3]])
    return None if first is None else first.time


def first_inversion(
    start: ArrayLike, end: ArrayLike, tetrahedra: ArrayLike
) -> Inversion | None:
    """The first of some tetrahedra to lose its volume; among those at one time, the first listed."""
    step = _arrays.double_step(start, end, (None, 3))
    corners = _arrays.indices("tetrahedra", tetrahedra, (None, 4), len(step[0]))
    first = _native.first_inversion(step, corners, False)
    return None if first is None else Inversion(*first)
