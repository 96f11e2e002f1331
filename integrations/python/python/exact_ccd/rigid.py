"""The exact time of impact of primitives of rigid bodies, along the arcs that they follow.

Points are local to their bodies. The first primitive is on body `a` and the second on `b`.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import real, vector
from ._results import Contact, Kind, contact_of, pair_step

__all__ = [
    "Motion",
    "Pair",
    "edge_edge",
    "vertex_edge",
    "vertex_face",
    "vertex_plane",
    "vertex_vertex",
]


class Motion:
    """A body's way from the centre `c0` and the quaternion `q0` to `c1` and `q1`.

    A local point `x` is at `c(t) + R(q(t)) (x - pivot)`, with `c` and `q` linear in time.
    Quaternions are `[x, y, z, w]` and need not have length 1. The body turns the shorter way round.
    """

    def __init__(
        self,
        c0: ArrayLike,
        q0: ArrayLike,
        c1: ArrayLike,
        q1: ArrayLike,
        pivot: ArrayLike = (0.0, 0.0, 0.0),
    ) -> None:
        self._native = _native.Motion(
            vector("c0", c0),
            vector("q0", q0, 4),
            vector("c1", c1),
            vector("q1", q1, 4),
            vector("pivot", pivot),
        )

    def position(self, local: ArrayLike, t: float) -> NDArray[np.float64]:
        """Where a local point is at time `t`, in floating point."""
        point, time = vector("local", local), real("t", t)
        if not np.isfinite([*point, time]).all():
            raise ValueError(
                f"local is {point} and t is {time}, but both must be finite"
            )
        return np.array(self._native.position(point, time))


class Pair:
    """Two primitives, of which either or both may be rigid.

    One whose motion is None goes on straight lines, from its rows of `points` to those of `end`.
    """

    def __init__(
        self,
        kind: Kind,
        points: ArrayLike,
        a: Motion | None,
        b: Motion | None,
        end: ArrayLike | None = None,
    ) -> None:
        if (end is None) == (a is None or b is None):
            raise ValueError("end must be given if, and only if, a motion is None")
        step = pair_step(kind, points, points if end is None else end, "points")
        self._query = kind, step, (_motion("a", a), _motion("b", b))

    def time_of_impact(self, gap: float = 0.0) -> float | None:
        """The first time at which the primitives are within `gap`, rounded down."""
        return self.until(gap, 1.0)

    def until(self, gap: float, bound: float) -> float | None:
        """The same if it is at most `bound`."""
        return _native.rigid_until(self._query, real("gap", gap), real("bound", bound))

    def contact(self, t: float) -> Contact:
        """The closest points and the normal at time `t`, in the world's frame."""
        return contact_of(_native.rigid_contact(self._query, real("t", t)), 3)


def vertex_face(
    points: ArrayLike, a: Motion, b: Motion, gap: float = 0.0
) -> float | None:
    """The time of impact of `[vertex, f0, f1, f2]`."""
    return Pair(Kind.VERTEX_FACE, points, a, b).time_of_impact(gap)


def edge_edge(
    points: ArrayLike, a: Motion, b: Motion, gap: float = 0.0
) -> float | None:
    """The time of impact of `[a0, a1, b0, b1]`."""
    return Pair(Kind.EDGE_EDGE, points, a, b).time_of_impact(gap)


def vertex_edge(
    points: ArrayLike, a: Motion, b: Motion, gap: float = 0.0
) -> float | None:
    """The time of impact of `[vertex, e0, e1]`."""
    return Pair(Kind.VERTEX_EDGE, points, a, b).time_of_impact(gap)


def vertex_vertex(
    points: ArrayLike, a: Motion, b: Motion, gap: float = 0.0
) -> float | None:
    """The time of impact of `[a, b]`."""
    return Pair(Kind.VERTEX_VERTEX, points, a, b).time_of_impact(gap)


def vertex_plane(
    vertex: ArrayLike,
    motion: Motion,
    point: ArrayLike,
    normal: ArrayLike,
    gap: float = 0.0,
) -> float | None:
    """The time of impact of a body's vertex and all that is behind a plane."""
    plane = vector("point", point), vector("normal", normal)
    return motion._native.vertex_plane(
        vector("vertex", vertex), plane, real("gap", gap)
    )


def _motion(name: str, motion: Motion | None) -> _native.Motion | None:
    if not isinstance(motion, Motion | None):
        raise TypeError(f"{name} must be a Motion, not {type(motion).__name__}")
    return None if motion is None else motion._native
