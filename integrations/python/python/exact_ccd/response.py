"""Collision response: turns a proposed step into one that the exact test certifies."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Detection, Reals, real
from ._mesh import Mesh
from ._results import Filter, Impulses, Intersections, Pairs, on_rows, positions_of

__all__ = [
    "Memory",
    "ResolveError",
    "Resolved",
    "StartInContact",
    "Stats",
    "TangledStart",
    "Unresolved",
    "resolve",
]


class ResolveError(Exception):
    """The input is valid, but no certified step was found."""


class TangledStart(ResolveError):
    """The start positions intersect."""

    intersections: Intersections


class StartInContact(ResolveError):
    """Primitives touch at the start, so every step collides, however short."""

    pairs: Pairs


class Unresolved(ResolveError):
    """Scripted motion leaves no way out that was found."""

    pairs: Pairs


class Memory:
    """The pushes that held resting contacts in the last step, from which the next one starts.

    It can be copied and pickled, and a replay from a copy is the same bit for bit.
    """

    def __init__(self) -> None:
        self._native: _native.Memory | None = None

    def __len__(self) -> int:
        return 0 if self._native is None else len(self._native)

    def __deepcopy__(self, memo: object) -> Self:
        twin = type(self)()
        twin._native = self._native
        return twin

    def clear(self) -> None:
        self._native = None

    def renumber(self, new_indices: ArrayLike) -> None:
        """Follows remeshing, given each old vertex's new index, or -1 for one that is gone."""
        new = _arrays.integers("new_indices", new_indices, (None,), -1, 2**31 - 1)
        if self._native is not None:
            self._native = self._native.renumbered(new.astype(np.int64))


@dataclass(frozen=True)
class Stats:
    """What each stage of a response did."""

    repulsions: int
    """Pairs within the thickness that pushed on each other."""
    impulses: int
    """Inelastic impulses, over all rounds."""
    projected_zones: int
    """Groups of vertices that needed constraints after the rounds with friction."""
    rigid_zones: int
    """Impact zones that had to move rigidly."""
    frozen_zones: int
    """Rigid zones that lost their own motion, and were carried along by what they touch."""
    held_back: int
    """Vertices that were given a stiffer motion because the budget was spent."""
    sweeps: int
    """Continuous collision queries."""
    detection_time: float
    """The seconds spent finding pairs."""
    # The defaults serve pickles that were written without these.
    work: int = 0
    """All that the step did, as a multiple of one plain sweep of it. It is counted, not timed."""
    forced_stops: int = 0
    """1 if something had to stay where it stood, as nothing else was sure to be clear."""


@dataclass(frozen=True, eq=False)
class Resolved:
    """A certified step."""

    positions: Reals
    """Clear as they are rounded, and so a valid start for the next step."""
    impulses: Impulses
    stats: Stats


def resolve(
    mesh: Mesh,
    start: ArrayLike,
    end: ArrayLike,
    inverse_masses: ArrayLike,
    *,
    thickness: float = 0.0,
    friction: ArrayLike = 0.0,
    detection: Detection = "touch",
    check_start: bool = True,
    max_sweeps: int | None = None,
    max_work: int | None = None,
    max_stretch: float | None = None,
    filter: Filter | None = None,
    memory: Memory | None = None,
) -> Resolved:
    """Changes the proposed positions `end` until the step from `start` is free of collisions.

    inverse_masses: one per vertex. With 0 it is pinned or scripted, and arrives where `end` says.
    thickness: the distance at which things land and rest. It adds to the mesh's radii.
    friction: Coulomb's coefficient, or one for each vertex.
    check_start: whether to look for intersections at the start. The result of the previous step
        has none.
    max_sweeps: what still collides after this many sweeps is held back, in at most 12 more.
    max_work: the same for all the work of the step, which `Stats.work` counts. Most take 1 to 3.
    max_stretch: a correction pulls its neighbours along, so that edges stay within about this
        multiple, such as 1.1, of their length in the shape given to `Mesh.set_rest`.
    memory: pass the same one for every step, and piles come to rest sooner.

    `detection` and `filter` are as for `Mesh`. It raises a `ResolveError` if there is no result.
    """
    if not isinstance(mesh, Mesh):
        raise TypeError(f"mesh must be an exact_ccd.Mesh in space, not {mesh!r}")
    step, is_uniform = mesh._step(start, end), np.ndim(friction) == 0
    settings = (
        real("thickness", thickness),
        float(_arrays.reals("friction", friction, ())) if is_uniform else 0.0,
        None if is_uniform else _arrays.per_vertex("friction", friction),
        _arrays.is_parity(detection),
        bool(check_start),
        _arrays.budget(max_sweeps, max_work),
        None if max_stretch is None else real("max_stretch", max_stretch),
        on_rows(filter),
    )
    masses = _arrays.per_vertex("inverse_masses", inverse_masses)
    memory = Memory() if memory is None else memory
    try:
        result, memory._native = _native.resolve(
            mesh._native, step, masses, settings, memory._native
        )
    except _native.Failure as failure:
        raise _error_of(*failure.args) from None
    positions, impulses, stats = result
    return Resolved(
        positions_of(positions, step[0]), Impulses._of(impulses), Stats(*stats)
    )


def _error_of(cause: str, message: str, records: memoryview) -> ResolveError:
    if cause == "TangledStart":
        tangled = TangledStart(message)
        tangled.intersections = Intersections._of(records)
        return tangled
    error = (
        StartInContact(message) if cause == "StartInContact" else Unresolved(message)
    )
    error.pairs = Pairs._of(records)
    return error
