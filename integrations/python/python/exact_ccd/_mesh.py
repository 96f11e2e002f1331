"""A mesh in space."""

from __future__ import annotations

from functools import cached_property
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Detection, Step
from ._queries import STEP_FRACTION, Queries, options, read_only
from ._results import (
    Filter,
    Integers,
    Inversion,
    Pairs,
    SolidStep,
    impact_of,
    positions_of,
)


class Mesh(Queries):
    """Triangles, loose `edges` and particles, with a tree that queries reuse from step to step.

    Its pairs are every vertex with every triangle and every edge with every other, unless they share
    a vertex. A vertex that nothing uses is a particle, and also meets loose edges and particles.

    Positions have the shape (vertex_count, 3). The options of the queries are:

    gap: pairs collide when they are at most this far apart. Neighbours in one surface count too, so
        keep it below the height of the smallest triangle, or call `set_neighbour_rule`.
    detection: "parity" ignores a vertex that passes through and comes back. It takes no gap. With
        radii, a pair counts only if its bare primitives cross, and its time is when it first comes
        within the radii. So it keeps no thickness.
    filter: a function of a `Pair`, which counts only if that gives true. It is called from any
        thread, only for pairs that come close, must always give a pair the same answer, and must not
        use a mesh. `set_groups` and `set_obstacles` are much faster.

    Threads may share a mesh, and then take turns. `copy.copy` gives one that is independent. A
    pickle holds the topology and the settings, but no kept candidates.
    """

    _dimension = 3
    _faces: NDArray[np.uint32]

    def __init__(
        self,
        vertex_count: SupportsIndex,
        triangles: ArrayLike,
        edges: ArrayLike | None = None,
    ) -> None:
        count = _arrays.natural("vertex_count", vertex_count)
        faces = _arrays.indices("triangles", triangles, (None, 3), count)
        loose = _arrays.indices(
            "edges", [] if edges is None else edges, (None, 2), count
        )
        super().__init__(count, faces, loose)

    @cached_property
    def triangles(self) -> Integers:
        """The triangles, as they were given."""
        return read_only(self._faces)

    def set_rest(self, rest: ArrayLike) -> None:
        """Gives the shape that the `max_stretch` of `resolve` is measured in, or none if empty."""
        self._set("set_rest", _arrays.doubles("rest", rest, (None, 3)))

    def safe_step_of_solid(
        self,
        start: ArrayLike,
        end: ArrayLike,
        tetrahedra: ArrayLike,
        gap: float = 0.0,
        *,
        step_fraction: float = STEP_FRACTION,
        approach: float | None = None,
        detection: Detection = "touch",
        filter: Filter | None = None,
    ) -> SolidStep:
        """`safe_step`, which also stops short of the first inversion of a tetrahedron.

        Make the mesh from the solid's surface, and `without_unused_vertices`.
        """
        settings = options(gap, detection, filter, step_fraction, approach)
        return self._solid_step(self._step(start, end), tetrahedra, False, settings)

    def local_step_of_solid(
        self,
        start: ArrayLike,
        end: ArrayLike,
        tetrahedra: ArrayLike,
        gap: float = 0.0,
        *,
        step_fraction: float = STEP_FRACTION,
        approach: float | None = None,
        detection: Detection = "touch",
        filter: Filter | None = None,
    ) -> SolidStep:
        """`local_step`, which also shortens the vertices of tetrahedra that would invert."""
        settings = options(gap, detection, filter, step_fraction, approach)
        return self._solid_step(self._step(start, end), tetrahedra, True, settings)

    def _solid_step(
        self,
        step: Step,
        tetrahedra: ArrayLike,
        is_local: bool,
        settings: _native._Options,
    ) -> SolidStep:
        corners = _arrays.indices(
            "tetrahedra", tetrahedra, (None, 4), self.vertex_count
        )
        arrays, impact, inversion = self._native.solid_step(
            step, corners, is_local, settings
        )
        positions, shares, pairs, flat = arrays
        return SolidStep(
            positions=positions_of(positions, step[0]),
            shares=np.frombuffer(shares),
            in_contact=Pairs._of(pairs),
            time=float(np.frombuffer(shares).min(initial=1.0)),
            flat=np.frombuffer(flat, np.int64),
            impact=impact_of(impact),
            inversion=None if inversion is None else Inversion(*inversion),
        )
