"""The questions about where things are: casts, the nearest point, and what a point is inside."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _arrays, _native
from .._arrays import Precision, Reals, real
from .._native import BodyHandle
from .._results import Integers
from ._results import Casts, NearestPoints, SurfacePoint, SurfacePoints

EVERY_GROUP = [2**32 - 1] * 2


def masks(groups: ArrayLike | None) -> list[int]:
    return (
        EVERY_GROUP
        if groups is None
        else _arrays.masks("groups", groups, (2,)).tolist()
    )


class Probes:
    """The half of a `Scene` that sees the bodies where they are now, with their radii."""

    _native: _native.Scene
    _dtype: Precision
    _handles: dict[int, BodyHandle]

    def cast_ray(
        self, start: ArrayLike, end: ArrayLike, *, groups: ArrayLike | None = None
    ) -> tuple[float, SurfacePoint] | None:
        """The share of the way to the first thing that a ray meets, and the point that it hits.

        Whether it hits is exact, so it cannot slip between two triangles, and the share is rounded
        down. It hits at 0 if it starts on a surface, within a radius, or in a half-space.

        This and the other probes see the bodies whose groups agree with the two masks `groups`,
        whatever their targets and the filter.
        """
        return self.cast_ball(start, end, 0.0, groups=groups)

    def cast_ball(
        self,
        start: ArrayLike,
        end: ArrayLike,
        radius: float,
        *,
        groups: ArrayLike | None = None,
    ) -> tuple[float, SurfacePoint] | None:
        """`cast_ray` for a ball, whose centre goes from `start` to `end`."""
        path = self._row("start", start), self._row("end", end)
        found = self._native.casts(path, real("radius", radius), masks(groups))
        return self._first(Casts._of(found))

    def nearest_point(
        self,
        point: ArrayLike,
        max_distance: float = math.inf,
        *,
        groups: ArrayLike | None = None,
    ) -> tuple[float, SurfacePoint] | None:
        """The distance to the nearest surface, and its point, if that is at most `max_distance`.

        It is floating point, and negative within a body's radius and in a half-space.
        """
        row = self._row("point", point)
        return self._first(self.nearest_points(row, max_distance, groups=groups))

    def solid_at(
        self, point: ArrayLike, *, groups: ArrayLike | None = None
    ) -> BodyHandle | None:
        """The first solid or half-space that a point is in. Its surface and its radius count."""
        index = self.solids_at(self._row("point", point), groups=groups).item()
        return None if index < 0 else self._handles[index]

    def casts(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        radius: float = 0.0,
        *,
        groups: ArrayLike | None = None,
    ) -> Casts:
        """`cast_ray` or `cast_ball` for each row, without the cost of a call for each."""
        first = self._finite("starts", starts, None)
        paths = first, self._finite("ends", ends, len(first))
        return Casts._of(
            self._native.casts(paths, real("radius", radius), masks(groups))
        )

    def nearest_points(
        self,
        points: ArrayLike,
        max_distance: float = math.inf,
        *,
        groups: ArrayLike | None = None,
    ) -> NearestPoints:
        """`nearest_point` for each row."""
        rows, limit = (
            self._finite("points", points, None),
            real("max_distance", max_distance),
        )
        return NearestPoints._of(
            self._native.nearest_points((rows, rows), limit, masks(groups))
        )

    def solids_at(
        self, points: ArrayLike, *, groups: ArrayLike | None = None
    ) -> Integers:
        """`solid_at` for each row, as the index of the body or -1."""
        rows = self._finite("points", points, None)
        return np.frombuffer(
            self._native.solids_at((rows, rows), masks(groups)), np.int64
        )

    def _row(self, name: str, point: ArrayLike) -> Reals:
        row = _arrays.in_precision(name, point, (3,), self._dtype)
        return _arrays.finite(name, row).reshape(1, 3)

    def _finite(self, name: str, points: ArrayLike, count: int | None) -> Reals:
        # The library is asked about one row at a time, so its own error could not say which.
        return _arrays.finite(
            name, _arrays.in_precision(name, points, (count, 3), self._dtype)
        )

    def _first(self, found: SurfacePoints) -> tuple[float, SurfacePoint] | None:
        fields: Any = found.item(0)
        body, triangle, padded, value, weights, position, normal = fields
        if body < 0:
            return None
        vertices = tuple(vertex for vertex in padded.tolist() if vertex >= 0)
        face = None if triangle < 0 else triangle
        return value, SurfacePoint(
            self._handles[body],
            face,
            vertices,
            weights[: len(vertices)],
            position,
            normal,
        )
