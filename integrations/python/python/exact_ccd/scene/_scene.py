"""A scene: its bodies, the questions about its step, and the ways to take that step."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Callable
from typing import NoReturn, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _arrays, _native
from .._arrays import Precision, Reals, Step, real
from .._native import BodyHandle
from .._queries import STEP_FRACTION
from .._results import Floats, Integers, contact_of
from ..response import Memory
from ._body import Body
from ._probes import Probes, masks
from ._results import (
    ContactPoints,
    FirstImpact,
    Impact,
    ImpactContacts,
    Impacts,
    Intersections,
    LocalStep,
    Pair,
    Pairs,
    Report,
    SafeStep,
    fields_of,
    report_of,
)


class Scene(Probes):
    """Bodies that come and go, with positions of one `dtype`: float64 or float32.

    1. Give each body that moves its target. The others stay where they are.
    2. Ask what you like. Queries are about the step from the positions to the targets.
    3. `resolve` changes the targets until the step is clear, and takes it. `advance` takes it as it
       is. With a solver of your own, use a `ContactSet`.

    Two bodies are tested if one is deformable or rigid and their groups agree. A pair collides at
    the sum of its two radii, but neighbours in one body only by touching. A scene of float32
    refuses a coordinate that float32 cannot hold, so that no answer is about other numbers than
    yours. A call that fails changes nothing.

    Threads may share a scene, and then take turns. `copy.copy` gives one that is independent, takes
    the same handles, and gives the same bits.
    """

    def __init__(self, dtype: DTypeLike = np.float64) -> None:
        given = np.dtype(dtype)
        if given.type not in (np.float32, np.float64):
            raise ValueError(f"dtype is {given}, but must be float32 or float64")
        self._dtype = np.dtype(given.type)
        self._native = _native.Scene(given.type is np.float32)
        self._handles = {}
        self._filter: _native._SceneFilter | None = None

    @property
    def dtype(self) -> Precision:
        return self._dtype

    def insert(self, body: Body) -> BodyHandle:
        """Adds a body."""
        handle = self._native.put(self._own(body), None)
        self._handles[handle.index] = handle
        return handle

    def replace(self, body: BodyHandle, new: Body) -> None:
        """Puts another body in the place of one, as after a tear or remeshing.

        The handle stays valid. No setting and no target carries over, so give the new body its `rest`.
        """
        self._native.put(self._own(new), handle_of(body))

    def remove(self, body: BodyHandle) -> None:
        """Takes a body out, which makes its handle stale."""
        self._native.remove(body)

    def bodies(self) -> list[BodyHandle]:
        """The bodies, in the order of their indices."""
        return self._native.bodies()

    def body(self, index: SupportsIndex) -> BodyHandle:
        """The body that a record array names by this index."""
        handle = self._handles.get(_arrays.natural("index", index))
        if handle is None or handle not in self:
            raise ValueError(f"the scene has no body with the index {index}")
        return handle

    def __contains__(self, body: object) -> bool:
        return isinstance(body, BodyHandle) and self._native.contains(body)

    def positions(self, body: BodyHandle) -> Reals:
        """A copy of where a body is at the start of the step. A rigid body's are in its own frame."""
        return np.frombuffer(self._native.positions(body), self._dtype).reshape(-1, 3)

    def triangles(self, body: BodyHandle) -> Integers:
        """A body's triangles, which results name by their index."""
        corners = np.frombuffer(self._native.triangles(body), np.uint32)
        return corners.reshape(-1, 3).astype(np.int64)

    def pose(self, body: BodyHandle) -> tuple[Reals, Reals]:
        """A rigid body's centre and its quaternion `[x, y, z, w]`, at the start of the step."""
        numbers = np.frombuffer(self._native.pose(body), self._dtype)
        return numbers[:3], numbers[3:]

    def world_positions(self, body: BodyHandle, t: float = 0.0) -> Floats:
        """Where a rigid body's points are at time `t` of the step, in floating point."""
        if not 0 <= (time := real("t", t)) <= 1:
            raise ValueError(f"t is {time}, but must be between 0 and 1")
        return np.frombuffer(self._native.world_positions(body, time)).reshape(-1, 3)

    def set_target(self, body: BodyHandle, target: ArrayLike) -> None:
        """Says where a scripted or deformable body is to be at the end of the step."""
        self._native.set_target(body, self._frame("target", target))

    def set_target_pose(
        self, body: BodyHandle, centre: ArrayLike, rotation: ArrayLike
    ) -> None:
        """The same for a rigid body. It turns the shorter way round, and is swept along its arcs."""
        self._native.set_pose(body, *self._pose(centre, rotation), True)

    def teleport(self, body: BodyHandle, positions: ArrayLike) -> None:
        """Moves a body without sweeping it, and clears its target. Its rest shape stays."""
        self._native.teleport(body, self._frame("positions", positions))

    def teleport_pose(
        self, body: BodyHandle, centre: ArrayLike, rotation: ArrayLike
    ) -> None:
        """The same for a rigid body."""
        self._native.set_pose(body, *self._pose(centre, rotation), False)

    def set_groups(self, body: BodyHandle, groups: ArrayLike) -> None:
        """Changes a body's two 32-bit masks: the groups that it is in, and those that it meets."""
        self._native.set_groups(body, masks(groups))

    def set_inverse_masses(self, body: BodyHandle, inverse_masses: ArrayLike) -> None:
        """Changes a deformable body's inverse masses, as when a vertex is pinned or let go."""
        masses = _arrays.per_vertex("inverse_masses", inverse_masses)
        self._native.set_inverse_masses(body, masses)

    def set_filter(self, filter: Callable[[Pair], object] | None) -> None:
        """Keeps only the pairs for which `filter` gives true, or all of them again with None.

        It is called from any thread, only for pairs that come close, and must not use a scene. An
        exception in it reaches the caller, and leaves the scene as it was. Groups are much faster.
        """
        if filter is None:
            self._native.set_filter(None)
            self._filter = None
            return
        if not callable(filter):
            raise TypeError(f"filter must be a function, not {type(filter).__name__}")

        def keeps(pair: _native._ScenePair) -> object:
            return filter(Pair(*fields_of(pair)))

        # The garbage collector cannot see into `_native`, where a filter that refers to its scene
        # would keep both alive for ever.
        self._native.set_filter(weakref.proxy(keeps))
        self._filter = keeps

    def set_result_limit(self, limit: SupportsIndex | None) -> None:
        """Makes a query raise ValueError, quickly, when it would list more results than this."""
        self._native.set_result_limit(_arrays.limit("limit", limit))

    def memory(self) -> Memory:
        """A copy of what the last `resolve` tells the next. Save it with the positions for a replay."""
        memory = Memory()
        memory._native = self._native.memory()
        return memory

    def set_memory(self, memory: Memory) -> None:
        """Puts back a saved memory, or clears the scene's with a new one."""
        if not isinstance(memory, Memory):
            raise TypeError(f"memory must be a Memory, not {type(memory).__name__}")
        self._native.set_memory(memory._native)

    def is_clear(self) -> bool:
        """Whether the step has no impact.

        An edge that already passes through a face at the start is none. `is_tangled` finds that.
        """
        return self._native.is_clear()

    def first_impact(self) -> FirstImpact | None:
        """The earliest impact; among those at one time, the first in the order of `impacts`."""
        if (first := self._native.first_impact()) is None:
            return None
        pair, time, contact = first
        return FirstImpact(*fields_of(pair), time, contact_of(contact, 3))

    def impacts(self) -> Impacts:
        """Every pair that collides during the step, ordered by bodies, kind and vertices."""
        return Impacts._of(self._native.impacts(False))

    def impact_contacts(self) -> ImpactContacts:
        """`impacts`, with the closest points and the normal at the time of each."""
        return ImpactContacts._of(self._native.impacts(True))

    def contacts(self, margin: float, *, skip_let_go: bool = False) -> ContactPoints:
        """Constraints for a solver: the closest features that come within their gap plus `margin`.

        skip_let_go: leaves out the pairs that `resolve` will let pass because the start is tangled
            there. A solver should, or it holds the tangle in place.
        """
        found = self._native.contacts(real("margin", margin), bool(skip_let_go))
        return ContactPoints._of(found)

    def close_pairs(self, margin: float) -> Pairs:
        """The pairs that are within their gap plus `margin` at the start of the step."""
        return Pairs._of(self._native.close_pairs(real("margin", margin), False))

    def close_pairs_at_targets(self, margin: float) -> Pairs:
        """The same at the end of the step, where a line search is trying the targets."""
        return Pairs._of(self._native.close_pairs(real("margin", margin), True))

    def intersections(self) -> Intersections:
        """The intersections at the start of the step. Touching counts, and radii do not."""
        return Intersections._of(self._native.intersections())

    def is_tangled(self) -> bool:
        """Whether there is any intersection."""
        return self._native.is_tangled()

    def keep_candidates(self, margin: float, slack: float) -> None:
        """Finds the pairs that can come within `margin` near the step, as a `Mesh` does."""
        self._native.keep_candidates(real("margin", margin), real("slack", slack))

    def drop_candidates(self) -> None:
        """Goes back to searching the trees for each query."""
        self._native.drop_candidates()

    def candidate_builds(self) -> int:
        """How often candidates have been found for keeping."""
        return self._native.candidate_builds()

    def resolve(
        self,
        *,
        cores_only: bool = False,
        max_sweeps: int | None = None,
        max_work: int | None = None,
    ) -> Report:
        """Changes the targets until the step is clear, and takes it.

        Pairs land and rest at their gap, with friction. Scripted bodies and pinned vertices arrive
        exactly. In a pinch or from a tangled start it lets go of as little as it can, reports that,
        and pushes back what has gone through.

        cores_only: acts only where bodies' cores would meet, and leaves thickness to your solver.
        max_sweeps, max_work: a budget, as for `exact_ccd.resolve`.
        """
        budget = _arrays.budget(max_sweeps, max_work)
        return report_of(self._native.resolve(bool(cores_only), budget))

    def advance(self) -> None:
        """Takes the step as it is: the targets become the positions."""
        self._native.advance()

    def safe_step(
        self, *, step_fraction: float = STEP_FRACTION, approach: float | None = None
    ) -> SafeStep:
        """Draws all targets back to `step_fraction` of the way to the first impact, if there is one.

        The step is then clear as it is rounded, and `advance` takes it. A pair that rests at its gap
        clears the targets, unless pairs may `approach` to that share of it.
        """
        time, first, in_contact = self._native.safe_step(
            _policy(step_fraction, approach)
        )
        impact = None if first is None else Impact(*fields_of(first[0]), first[1])
        return SafeStep(time, impact, in_contact)

    def local_step(
        self, *, step_fraction: float = STEP_FRACTION, approach: float | None = None
    ) -> LocalStep:
        """Like `safe_step`, but draws back only the vertices that would collide."""
        shares, pairs = self._native.local_step(_policy(step_fraction, approach))
        return LocalStep(
            {body: np.frombuffer(own) for body, own in shares}, Pairs._of(pairs)
        )

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(
            vars(self), _native=self._native.copy(), _handles=dict(self._handles)
        )
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return copy.copy(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Scene cannot be pickled: send its Body objects, and insert them"
        )

    def __repr__(self) -> str:
        return f"<exact_ccd scene of {self._dtype}>"

    def _own(self, body: Body) -> _native.Body:
        if not isinstance(body, Body):
            raise TypeError(f"expected an exact_ccd.Body, not {type(body).__name__}")
        return body._native(self._dtype)

    def _frame(self, name: str, positions: ArrayLike) -> Step:
        array = _arrays.points(name, positions, self._dtype)
        return array, array

    def _pose(
        self, centre: ArrayLike, rotation: ArrayLike
    ) -> tuple[list[float], list[float]]:
        return (
            _arrays.in_precision("centre", centre, (3,), self._dtype).tolist(),
            _arrays.in_precision("rotation", rotation, (4,), self._dtype).tolist(),
        )


def handle_of(body: BodyHandle) -> BodyHandle:
    """Refuses None, which `_native` would take for no body."""
    if not isinstance(body, BodyHandle):
        raise TypeError(f"body must be a BodyHandle, not {type(body).__name__}")
    return body


def _policy(step_fraction: float, approach: float | None) -> tuple[float, float | None]:
    share = None if approach is None else real("approach", approach)
    return real("step_fraction", step_fraction), share
