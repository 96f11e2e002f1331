from collections.abc import Callable, Sequence
from typing import Final, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._arrays import Reals, Step

__all__ = [
    "VERSION",
    "Failure",
    "Memory",
    "Mesh",
    "Motion",
    "Untangler",
    "batch_times",
    "batch_touches",
    "contact",
    "first_inversion",
    "has_intersections",
    "is_step_free",
    "resolve",
    "rigid_contact",
    "rigid_until",
    "step_size",
    "touches",
    "until",
    "vertex_plane",
]

_Indices: TypeAlias = NDArray[np.uint32]
_Vector: TypeAlias = list[float]
_Plane: TypeAlias = tuple[_Vector, _Vector]
_Contact: TypeAlias = tuple[list[_Vector], _Vector, float, _Vector]
_Impact: TypeAlias = tuple[list[int], float]
_Inversion: TypeAlias = tuple[int, float]
_Filter: TypeAlias = Callable[[list[int]], object]
_CanCollide: TypeAlias = Callable[[Sequence[list[int]]], bool]
_Options: TypeAlias = tuple[float, bool, float, float | None, _Filter | None]
_ResolveOptions: TypeAlias = tuple[
    float, float, Reals | None, bool, bool, int | None, _Filter | None
]
_RigidPair: TypeAlias = tuple[int, Step, tuple[Motion | None, Motion | None]]
_Counts: TypeAlias = tuple[int, int, int, int, int, int, int]
_Layer: TypeAlias = tuple[Reals, _Indices, _Indices, _Indices, bool]
_Moved: TypeAlias = tuple[bytearray, tuple[int, float, float]]

VERSION: Final[str]

class Failure(Exception): ...

@final
class Motion:
    def __new__(
        cls, c0: _Vector, q0: _Vector, c1: _Vector, q1: _Vector, pivot: _Vector
    ) -> Self: ...
    def position(self, local: _Vector, t: float) -> _Vector: ...
    def vertex_plane(
        self, vertex: _Vector, plane: _Plane, gap: float
    ) -> float | None: ...

@final
class Memory:
    def __len__(self) -> int: ...
    def renumbered(self, new_indices: NDArray[np.int64]) -> Memory: ...

@final
class Mesh:
    def __new__(
        cls, vertex_count: int, triangles: _Indices | None, edges: _Indices
    ) -> Self: ...
    def copy(self, keeps_unused_vertices: bool) -> Mesh: ...
    def edges(self) -> bytearray: ...
    def impacts(self, step: Step, options: _Options) -> bytearray: ...
    def first_impact(self, step: Step, options: _Options) -> _Impact | None: ...
    def is_clear(self, step: Step, options: _Options) -> bool: ...
    def close_pairs(
        self, frame: Step, distance: float, options: _Options
    ) -> bytearray: ...
    def contacts(self, step: Step, margin: float, options: _Options) -> bytearray: ...
    def safe_step(
        self, step: Step, options: _Options
    ) -> tuple[float, bytearray | None, _Impact | None, list[int] | None]: ...
    def local_step(
        self, step: Step, options: _Options
    ) -> tuple[bytearray, bytearray, bytearray]: ...
    def solid_step(
        self, step: Step, tetrahedra: _Indices, is_local: bool, options: _Options
    ) -> tuple[
        tuple[bytearray, bytearray, bytearray, bytearray],
        _Impact | None,
        _Inversion | None,
    ]: ...
    def intersections(self, frame: Step) -> bytearray: ...
    def is_tangled(self, frame: Step) -> bool: ...
    def set_obstacles(self, vertices: _Indices) -> None: ...
    def is_obstacle(self, vertex: int) -> bool: ...
    def set_radii(self, radii: Reals) -> None: ...
    def set_groups(self, masks: _Indices) -> None: ...
    def set_neighbour_rule(self, rest: Reals) -> None: ...
    def set_result_limit(self, limit: int | None) -> None: ...
    def keep_candidates(self, step: Step, distance: float, slack: float) -> None: ...
    def drop_candidates(self) -> None: ...
    def candidate_builds(self) -> int: ...

@final
class Untangler:
    def __new__(cls, gap: float) -> Self: ...
    def copy(self) -> Untangler: ...
    def next_frame(
        self, layers: list[_Layer]
    ) -> tuple[list[_Moved], bytearray, bytearray, bool]: ...

def touches(kind: int, step: Step, by_parity: bool) -> bool: ...
def until(kind: int, step: Step, gap: float, bound: float) -> float | None: ...
def contact(kind: int, step: Step, t: float) -> _Contact: ...
def vertex_plane(
    start: _Vector, end: _Vector, plane: _Plane, gap: float
) -> float | None: ...
def first_inversion(
    step: Step, elements: _Indices, is_planar: bool
) -> _Inversion | None: ...
def batch_touches(
    kind: int, step: Step, queries: _Indices, by_parity: bool
) -> bytearray: ...
def batch_times(
    kind: int, step: Step, queries: _Indices, gap: float, bound: float
) -> bytearray: ...
def rigid_until(pair: _RigidPair, gap: float, bound: float) -> float | None: ...
def rigid_contact(pair: _RigidPair, t: float) -> _Contact: ...
def resolve(
    mesh: Mesh,
    step: Step,
    inverse_masses: Reals,
    options: _ResolveOptions,
    memory: Memory | None,
) -> tuple[tuple[bytearray, bytearray, _Counts, float], Memory]: ...
def step_size(
    mesh: Mesh,
    step: Step,
    planes: list[_Plane],
    gap: float,
    can_collide: _CanCollide,
    fraction: float,
) -> float: ...
def is_step_free(
    mesh: Mesh, step: Step, planes: list[_Plane], gap: float, can_collide: _CanCollide
) -> bool: ...
def has_intersections(mesh: Mesh, frame: Step, can_collide: _CanCollide) -> bool: ...
