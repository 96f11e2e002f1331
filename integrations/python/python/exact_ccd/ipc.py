"""Exact stand-ins for the collision queries of ipctk, the Python package of the IPC Toolkit.

They take an `ipctk.CollisionMesh` in 2D or 3D, and the positions of its own vertices, which
`mesh.vertices` gives for those of a full mesh. A pair counts if `mesh.can_collide` passes any two
of its vertices, one from each side. `broad_phase` and `narrow_phase_ccd` are accepted and not used.

As in ipctk, each of `mesh.planes` stops every vertex from either side, and is no part of
`has_intersections`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol
from weakref import WeakKeyDictionary

from numpy.typing import ArrayLike

from . import _arrays, _native, planar
from ._mesh import Mesh
from ._queries import Queries

__all__ = [
    "CollisionMesh",
    "Hyperplane",
    "compute_collision_free_stepsize",
    "compute_newton_stepsize",
    "has_intersections",
    "is_step_collision_free",
]

# The share of the time of impact that a Newton step takes. With less, a pair needs more iterations
# to reach the barrier. With more, it lands so deep in the barrier that it needs more to get out.
_NEWTON_FRACTION = 0.95


class Hyperplane(Protocol):
    """What is used of an `ipctk.Hyperplane`."""

    def normal(self) -> ArrayLike: ...
    def offset(self) -> float: ...


class CollisionMesh(Protocol):
    """What is used of an `ipctk.CollisionMesh`. Only `planes` and `can_collide` may change."""

    @property
    def dim(self) -> int: ...
    @property
    def num_vertices(self) -> int: ...
    @property
    def edges(self) -> ArrayLike: ...
    @property
    def faces(self) -> ArrayLike: ...
    @property
    def planes(self) -> Sequence[Hyperplane]: ...
    @property
    def can_collide(self) -> Callable[[int, int], bool]: ...


def compute_collision_free_stepsize(
    mesh: CollisionMesh,
    vertices_t0: ArrayLike,
    vertices_t1: ArrayLike,
    min_distance: float = 0.0,
    broad_phase: object = None,
    narrow_phase_ccd: object = None,
    *,
    step_fraction: float = 0.5,
) -> float:
    """A share `s` of the step, such that moving to `t0 + s * (t1 - t0)` is free of collisions.

    That holds for the expression as NumPy rounds it, in float32 or float64. The share is 1 if the
    whole step is clear both to `t1` and to those positions, and 0 if it starts within
    `min_distance`. Otherwise it is `step_fraction` of the exact time of impact, or less if the
    rounded positions would collide.

    A half leaves the room that ipctk's own conservative test asks for. A solver needs fewer
    iterations with `compute_newton_stepsize`.
    """
    if not 0 < (fraction := _arrays.real("step_fraction", step_fraction)) < 1:
        raise ValueError(
            f"step_fraction is {fraction}, but must be above 0 and below 1"
        )
    return _native.step_size(
        *_arguments(mesh, vertices_t0, vertices_t1, min_distance), (fraction, False)
    )


def compute_newton_stepsize(
    mesh: CollisionMesh,
    vertices_t0: ArrayLike,
    vertices_t1: ArrayLike,
    min_distance: float = 0.0,
    broad_phase: object = None,
    narrow_phase_ccd: object = None,
) -> float:
    """`compute_collision_free_stepsize` for the line search of a Newton solver on a barrier.

    It goes 95% of the way to the first impact, and is as exactly clear. It also keeps pairs
    beyond `min_distance` by 3e-14 to 6e-14 of the largest coordinate, so that ipctk's rounded
    distances stay above that and its barrier is finite. A start with less room than that keeps at
    least half of what it has.

    ipctk's conservative `is_step_collision_free` often rejects such a step. The one here does not.
    """
    return _native.step_size(
        *_arguments(mesh, vertices_t0, vertices_t1, min_distance),
        (_NEWTON_FRACTION, True),
    )


def is_step_collision_free(
    mesh: CollisionMesh,
    vertices_t0: ArrayLike,
    vertices_t1: ArrayLike,
    min_distance: float = 0.0,
    broad_phase: object = None,
    narrow_phase_ccd: object = None,
) -> bool:
    """Whether everything stays more than `min_distance` apart throughout the step."""
    return _native.is_step_free(
        *_arguments(mesh, vertices_t0, vertices_t1, min_distance)
    )


def has_intersections(
    mesh: CollisionMesh, vertices: ArrayLike, broad_phase: object = None
) -> bool:
    """Whether the mesh meets itself. Touching counts, and so does coplanar overlap."""
    frame = _arrays.frame("vertices", vertices, (mesh.num_vertices, mesh.dim))
    return _native.has_intersections(_twin(mesh), frame, _on_sides(mesh.can_collide))


# Each ipctk mesh's twin lives as long as it does, so that its tree serves every call.
_twins: WeakKeyDictionary[CollisionMesh, Queries] = WeakKeyDictionary()


def _twin(mesh: CollisionMesh) -> _native.Mesh:
    if (twin := _twins.get(mesh)) is None:
        # In a plane only the edges collide, even if they have faces between them.
        twin = _twins[mesh] = (
            planar.Mesh(mesh.num_vertices, mesh.edges)
            if mesh.dim == 2
            else Mesh(mesh.num_vertices, mesh.faces, mesh.edges)
        )
    return twin._native


def _arguments(
    mesh: CollisionMesh, start: ArrayLike, end: ArrayLike, min_distance: float
) -> tuple[
    _native.Mesh, _arrays.Step, list[_native._Equation], float, _native._CanCollide
]:
    shape = mesh.num_vertices, mesh.dim
    step = _arrays.step(start, end, shape, ("vertices_t0", "vertices_t1"))
    planes = [_equation(plane) for plane in mesh.planes]
    gap = _arrays.real("min_distance", min_distance)
    if not 0 <= gap < float("inf"):
        raise ValueError(f"min_distance is {gap}, but must be finite and not negative")
    return _twin(mesh), step, planes, gap, _on_sides(mesh.can_collide)


def _equation(plane: Hyperplane) -> _native._Equation:
    return _arrays.vector("normal", plane.normal()), plane.offset()


def _on_sides(can_collide: Callable[[int, int], bool]) -> _native._CanCollide:
    # An absent vertex is -1. Two triangles that intersect can have a vertex in common.
    return lambda sides: any(
        can_collide(i, j)
        for i in sides[0]
        for j in sides[1]
        if i != j and min(i, j) >= 0
    )
