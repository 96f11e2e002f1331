"""The queries and settings of a mesh, in either dimension."""

from __future__ import annotations

import copy
from functools import cached_property
from typing import Any, ClassVar, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Detection, Step, real
from ._results import (
    ContactPoints,
    Filter,
    Impact,
    Impacts,
    Integers,
    Intersections,
    LocalStep,
    Pairs,
    SafeStep,
    impact_of,
    on_rows,
    pair_of,
    positions_of,
)

STEP_FRACTION = 0.8


def options(
    gap: float,
    detection: Detection,
    keeps: Filter | None,
    step_fraction: float = STEP_FRACTION,
    approach: float | None = None,
) -> _native._Options:
    return (
        real("gap", gap),
        _arrays.is_parity(detection),
        real("step_fraction", step_fraction),
        None if approach is None else real("approach", approach),
        on_rows(keeps),
    )


class Queries:
    """What a mesh in space and a mesh in a plane have in common."""

    _dimension: ClassVar[int]

    def __init__(
        self,
        vertex_count: int,
        faces: NDArray[np.uint32] | None,
        loose_edges: NDArray[np.uint32],
    ) -> None:
        self._native = _native.Mesh(vertex_count, faces, loose_edges)
        # A pickle holds these, and loading it builds the mesh from them again.
        self._vertex_count, self._loose_edges = vertex_count, loose_edges.copy()
        self._faces = None if faces is None else faces.copy()
        self._keeps_unused_vertices = True
        self._settings: dict[str, object] = {}

    @property
    def vertex_count(self) -> int:
        """How many positions a query takes."""
        return self._vertex_count

    @cached_property
    def edges(self) -> Integers:
        """Every edge once, loose or not, with its smaller vertex first and in ascending order."""
        return read_only(np.frombuffer(self._native.edges(), np.uint32).reshape(-1, 2))

    def impacts(
        self,
        start: ArrayLike,
        end: ArrayLike,
        gap: float = 0.0,
        *,
        detection: Detection = "touch",
        filter: Filter | None = None,
    ) -> Impacts:
        """Every pair that collides during the step, with its time, ordered by kind and vertices."""
        step = self._step(start, end)
        return Impacts._of(self._native.impacts(step, options(gap, detection, filter)))

    def first_impact(
        self,
        start: ArrayLike,
        end: ArrayLike,
        gap: float = 0.0,
        *,
        detection: Detection = "touch",
        filter: Filter | None = None,
    ) -> Impact | None:
        """The earliest impact; among those at one time, the first in the order of `impacts`."""
        step = self._step(start, end)
        return impact_of(
            self._native.first_impact(step, options(gap, detection, filter))
        )

    def is_clear(
        self,
        start: ArrayLike,
        end: ArrayLike,
        gap: float = 0.0,
        *,
        detection: Detection = "touch",
        filter: Filter | None = None,
    ) -> bool:
        """Whether the step has no impact.

        An edge that already passes through a face at the start is none. `is_tangled` finds that.
        """
        step = self._step(start, end)
        return self._native.is_clear(step, options(gap, detection, filter))

    def close_pairs(
        self, positions: ArrayLike, distance: float, *, filter: Filter | None = None
    ) -> Pairs:
        """The pairs of one frame that are at most `distance` apart, beyond their radii."""
        frame, reach = self._frame(positions), real("distance", distance)
        return Pairs._of(
            self._native.close_pairs(frame, reach, options(0.0, "touch", filter))
        )

    def contacts(
        self,
        start: ArrayLike,
        end: ArrayLike,
        margin: float,
        gap: float = 0.0,
        *,
        filter: Filter | None = None,
    ) -> ContactPoints:
        """Constraints for a solver: the closest features that come within gap plus `margin`."""
        step, settings = self._step(start, end), options(gap, "touch", filter)
        return ContactPoints._of(
            self._native.contacts(step, real("margin", margin), settings)
        )

    def safe_step(
        self,
        start: ArrayLike,
        end: ArrayLike,
        gap: float = 0.0,
        *,
        step_fraction: float = STEP_FRACTION,
        approach: float | None = None,
        detection: Detection = "touch",
        filter: Filter | None = None,
    ) -> SafeStep:
        """Goes `step_fraction` of the way to the first impact, or all the way if there is none.

        A pair that rests at its gap stops it, unless pairs may `approach` to that share of it.
        """
        step = self._step(start, end)
        settings = options(gap, detection, filter, step_fraction, approach)
        time, positions, impact, pair = self._native.safe_step(step, settings)
        return SafeStep(
            time,
            None if positions is None else positions_of(positions, step[0]),
            impact_of(impact),
            None if pair is None else pair_of(pair),
        )

    def local_step(
        self,
        start: ArrayLike,
        end: ArrayLike,
        gap: float = 0.0,
        *,
        step_fraction: float = STEP_FRACTION,
        approach: float | None = None,
        detection: Detection = "touch",
        filter: Filter | None = None,
    ) -> LocalStep:
        """Like `safe_step`, but shortens the step only for the vertices that would collide."""
        step = self._step(start, end)
        positions, shares, pairs = self._native.local_step(
            step, options(gap, detection, filter, step_fraction, approach)
        )
        return LocalStep(
            positions_of(positions, step[0]), np.frombuffer(shares), Pairs._of(pairs)
        )

    def intersections(self, positions: ArrayLike) -> Intersections:
        """The self-intersections of one frame. Touching counts, and so does coplanar overlap."""
        return Intersections._of(self._native.intersections(self._frame(positions)))

    def is_tangled(self, positions: ArrayLike) -> bool:
        """Whether a frame has any intersection."""
        return self._native.is_tangled(self._frame(positions))

    def set_obstacles(self, vertices: ArrayLike) -> None:
        """Replaces the obstacle vertices, given by index. Pairs of those alone are never tested."""
        self._set(
            "set_obstacles",
            _arrays.indices("vertices", vertices, (None,), self.vertex_count),
        )

    def is_obstacle(self, vertex: SupportsIndex) -> bool:
        index = _arrays.indices("vertex", np.asarray(vertex), (), self.vertex_count)
        return self._native.is_obstacle(index.item())

    def set_radii(self, radii: ArrayLike) -> None:
        """Gives each vertex a radius, or none any if the list is empty.

        An edge or a face has the largest of its vertices'. A pair's gap gains its two radii.
        """
        self._set("set_radii", _arrays.per_vertex("radii", radii))

    def set_groups(self, groups: ArrayLike) -> None:
        """Gives each vertex a row of two 32-bit masks: the groups that it is in, and those it meets.

        Two things collide only if each is in a group that the other meets. An empty list puts
        everything in every group. A mask may be negative, as `~1` is.
        """
        self._set("set_groups", _arrays.masks("groups", groups, (None, 2)))

    def set_neighbour_rule(self, rest: ArrayLike) -> None:
        """Lets what is near along the edges, in these rest positions, collide only by touching.

        The mesh can then be thicker than its edges are long. An empty list turns the rule off.
        """
        self._set(
            "set_neighbour_rule", _arrays.doubles("rest", rest, (None, self._dimension))
        )

    def set_result_limit(self, limit: SupportsIndex | None) -> None:
        """Makes a query raise ValueError, quickly, when it would list more results than this."""
        self._set("set_result_limit", _arrays.limit("limit", limit))

    def without_unused_vertices(self) -> Self:
        """A copy in which the vertices that nothing uses are no longer particles."""
        return self._copy(keeps_unused_vertices=False)

    def keep_candidates(
        self, start: ArrayLike, end: ArrayLike, distance: float, slack: float
    ) -> None:
        """Finds the pairs that can come within `distance` near a step, for later queries to reuse.

        No answer changes. They cover positions within `slack` of the step, and are found again
        when positions leave that region.
        """
        step = self._step(start, end)
        self._native.keep_candidates(
            step, real("distance", distance), real("slack", slack)
        )

    def drop_candidates(self) -> None:
        """Goes back to searching the tree for each query."""
        self._native.drop_candidates()

    def candidate_builds(self) -> int:
        """How often candidates have been found for keeping."""
        return self._native.candidate_builds()

    def __copy__(self) -> Self:
        return self._copy(keeps_unused_vertices=True)

    def __deepcopy__(self, memo: object) -> Self:
        return copy.copy(self)

    def __getstate__(self) -> dict[str, Any]:
        # The two lists are worked out again, since a pickle would make them writable.
        derived = "_native", "edges", "triangles"
        return {key: value for key, value in vars(self).items() if key not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._native = _native.Mesh(self._vertex_count, self._faces, self._loose_edges)
        if not self._keeps_unused_vertices:
            self._native = self._native.copy(False)
        for method, value in self._settings.items():
            getattr(self._native, method)(value)

    def __repr__(self) -> str:
        return f"<exact_ccd mesh of {self.vertex_count} vertices in {self._dimension}D>"

    def _copy(self, keeps_unused_vertices: bool) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _native=self._native.copy(keeps_unused_vertices))
        twin._keeps_unused_vertices &= keeps_unused_vertices
        twin._settings = dict(self._settings)
        return twin

    def _set(self, method: str, value: object) -> None:
        """Calls a setter of the native mesh, and keeps its argument for a pickle."""
        own = copy.copy(value)
        getattr(self._native, method)(own)
        self._settings[method] = own

    def _step(self, start: ArrayLike, end: ArrayLike) -> Step:
        return _arrays.step(start, end, (self.vertex_count, self._dimension))

    def _frame(self, positions: ArrayLike) -> Step:
        return _arrays.frame(
            "positions", positions, (self.vertex_count, self._dimension)
        )


def read_only(indices: NDArray[np.uint32]) -> Integers:
    signed = indices.astype(np.int64)
    signed.flags.writeable = False
    return signed
