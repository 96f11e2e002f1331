"""Where two primitives are closest at a time `t` between 0 and 1, in floating point."""

from __future__ import annotations

from numpy.typing import ArrayLike

from . import _native
from ._arrays import real
from ._results import Contact, Kind, contact_of, pair_step

__all__ = ["edge_edge", "of_kind", "vertex_edge", "vertex_face", "vertex_vertex"]


def of_kind(kind: Kind, start: ArrayLike, end: ArrayLike, t: float) -> Contact:
    """The contact of a pair of any kind."""
    step = pair_step(kind, start, end)
    return contact_of(_native.contact(kind, step, real("t", t)), step[0].shape[1])


def vertex_face(start: ArrayLike, end: ArrayLike, t: float) -> Contact:
    return of_kind(Kind.VERTEX_FACE, start, end, t)


def edge_edge(start: ArrayLike, end: ArrayLike, t: float) -> Contact:
    return of_kind(Kind.EDGE_EDGE, start, end, t)


def vertex_edge(start: ArrayLike, end: ArrayLike, t: float) -> Contact:
    return of_kind(Kind.VERTEX_EDGE, start, end, t)


def vertex_vertex(start: ArrayLike, end: ArrayLike, t: float) -> Contact:
    return of_kind(Kind.VERTEX_VERTEX, start, end, t)
