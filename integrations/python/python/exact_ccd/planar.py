"""The same queries in two dimensions, on rows of two coordinates."""

from __future__ import annotations

from typing import SupportsIndex

from numpy.typing import ArrayLike

from . import _arrays, _native
from ._queries import Queries
from ._results import Inversion
from .toi import vertex_edge, vertex_vertex

__all__ = ["Mesh", "first_inversion", "triangle", "vertex_edge", "vertex_vertex"]


class Mesh(Queries):
    """Edges and particles in a plane, with the queries and options of `exact_ccd.Mesh`.

    Its pairs are a vertex and an edge that does not have it, or two particles. Positions have the
    shape (vertex_count, 2).
    """

    _dimension = 2

    def __init__(self, vertex_count: SupportsIndex, edges: ArrayLike) -> None:
        count = _arrays.natural("vertex_count", vertex_count)
        ends = _arrays.indices("edges", edges, (None, 2), count)
        super().__init__(count, None, ends)


def triangle(start: ArrayLike, end: ArrayLike) -> float | None:
    """The first time at which a triangle has no area."""
    first = first_inversion(*_arrays.step(start, end, (3, 2)), [[0, 1, 2]])
    return None if first is None else first.time


def first_inversion(
    start: ArrayLike, end: ArrayLike, triangles: ArrayLike
) -> Inversion | None:
    """The first of some triangles to lose its area; among those at one time, the first listed."""
    step = _arrays.double_step(start, end, (None, 2))
    corners = _arrays.indices("triangles", triangles, (None, 3), len(step[0]))
    first = _native.first_inversion(step, corners, True)
    return None if first is None else Inversion(*first)
