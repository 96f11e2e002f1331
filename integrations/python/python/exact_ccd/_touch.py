"""Whether two moving primitives touch."""

from __future__ import annotations

from numpy.typing import ArrayLike

from . import _native
from ._results import Kind, pair_step


def touches(kind: Kind, start: ArrayLike, end: ArrayLike) -> bool:
    """Whether a pair of any kind touches at any time of the step, its two ends included."""
    return _native.touches(kind, pair_step(kind, start, end), False)


def vertex_face(start: ArrayLike, end: ArrayLike) -> bool:
    """Whether `[vertex, f0, f1, f2]` touch at any time. Never a miss, never a false alarm."""
    return touches(Kind.VERTEX_FACE, start, end)


def edge_edge(start: ArrayLike, end: ArrayLike) -> bool:
    """Whether `[a0, a1, b0, b1]` touch at any time. Never a miss, never a false alarm."""
    return touches(Kind.EDGE_EDGE, start, end)


def point_triangle(start: ArrayLike, end: ArrayLike) -> bool:
    """The root parity of `[vertex, f0, f1, f2]`: false for a vertex that passes and comes back."""
    return _is_odd(Kind.VERTEX_FACE, start, end)


def segment_segment(start: ArrayLike, end: ArrayLike) -> bool:
    """The root parity of `[a0, a1, b0, b1]`: false for an edge that passes and comes back."""
    return _is_odd(Kind.EDGE_EDGE, start, end)


def _is_odd(kind: Kind, start: ArrayLike, end: ArrayLike) -> bool:
    return _native.touches(kind, pair_step(kind, start, end), True)
