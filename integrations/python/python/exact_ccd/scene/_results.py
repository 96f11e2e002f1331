"""What a scene returns. Vertices and triangles have the indices that they have in their bodies.

An object names a body by its handle, and a record array by the handle's index.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, ClassVar

from .. import _native, _results
from .._native import BodyHandle
from .._results import Contact, Floats, Integers, _Records
from ..response import Stats

# The layouts are those of scene/records.rs.
BODIES: list[tuple[Any, ...]] = [("bodies", "i8", 2)]


class PairKind(IntEnum):
    """Which two primitives a pair has. The first four are those of `exact_ccd.Kind`."""

    VERTEX_FACE = 0
    EDGE_EDGE = 1
    VERTEX_EDGE = 2
    VERTEX_VERTEX = 3
    VERTEX_PLANE = 4
    """`[vertex, 0, 0, 0]`: a vertex and a half-space."""


@dataclass(frozen=True)
class Pair:
    """Two primitives, of one body or of two."""

    kind: PairKind
    vertices: tuple[int, int, int, int]
    """In the order of the kind, the last repeated when there are fewer than four."""
    triangle: int | None
    """The index of a vertex-face pair's face, among the second body's triangles."""
    bodies: tuple[BodyHandle, BodyHandle]
    """That of the first primitive, and that of the second."""


def fields_of(
    pair: _native._ScenePair,
) -> tuple[
    PairKind, tuple[int, int, int, int], int | None, tuple[BodyHandle, BodyHandle]
]:
    (kind, a, b, c, d, triangle), (first, second) = pair
    face = None if triangle < 0 else triangle
    return PairKind(kind), (a, b, c, d), face, (first, second)


@dataclass(frozen=True)
class Impact(Pair):
    """A pair that collides during a step."""

    time: float
    """Exact, and then rounded down."""


@dataclass(frozen=True, eq=False)
class FirstImpact(Impact):
    """An impact, with the closest points and the normal at its time. Those are not compared."""

    contact: Contact


class Pairs(_results.Pairs):
    """A record array with the fields of `Pair`. `triangle` is -1 where there is none."""

    bodies: Integers
    _fields = _results.Pairs._fields + BODIES


class Impacts(_results.Impacts):
    """A record array of pairs, with the time of each."""

    bodies: Integers
    _fields = _results.Impacts._fields + BODIES


class ImpactContacts(Impacts):
    """A record array of impacts, with the fields of `exact_ccd.Contact` at the time of each."""

    points: Floats
    weights: Floats
    distance: Floats
    normal: Floats
    _fields = Impacts._fields + [
        ("points", "f8", (2, 3)),
        ("weights", "f8", 4),
        ("distance", "f8"),
        ("normal", "f8", 3),
    ]


class ContactPoints(_results.ContactPoints):
    """A record array with the fields of `exact_ccd.ContactPoints`, and the two bodies."""

    bodies: Integers
    _fields = _results.ContactPoints._fields + BODIES


class Impulses(_results.Impulses):
    """A record array with the fields of `exact_ccd.Impulses`, and the two bodies."""

    bodies: Integers
    _fields = _results.Impulses._fields + BODIES


class Intersections(_results.Intersections):
    """A record array with the fields of `exact_ccd.Intersections`, and the two bodies."""

    bodies: Integers
    _fields = _results.Intersections._fields + BODIES


class Pushes(_Records):
    """A record array of what was moved only to get it out of a tangle or another's thickness."""

    body: Integers
    vertex: Integers
    """0 for a rigid body, which is pushed as a whole."""
    displacement: Floats
    turn: Floats
    """What was added to the rotation vector of a rigid body's step, in the world's frame."""
    _fields: ClassVar[list[tuple[Any, ...]]] = [
        ("body", "i8"),
        ("vertex", "i8"),
        ("displacement", "f8", 3),
        ("turn", "f8", 3),
    ]


@dataclass(frozen=True, eq=False)
class Report:
    """What a `resolve` did."""

    let_go: Pairs
    """The pairs that touched, or whose cores did. Every other pair is certified.

    It is empty unless the step started tangled, or scripted motion left no way out.
    """
    tangles: Intersections
    """The intersections that the step started with."""
    impulses: Impulses
    pushes: Pushes
    """Leave these out of your velocities, or what starts in an overlap will fly out of it."""
    stats: Stats


def report_of(report: _native._Report) -> Report:
    let_go, tangles, impulses, pushes, stats = report
    return Report(
        Pairs._of(let_go),
        Intersections._of(tangles),
        Impulses._of(impulses),
        Pushes._of(pushes),
        Stats(*stats),
    )


@dataclass(frozen=True)
class SafeStep:
    """How much of a step `Scene.safe_step` has left."""

    time: float
    """The share: 1 for all of it, and 0 when it starts in contact."""
    impact: Impact | None
    """The first impact of the whole step, if it had one."""
    starts_in_contact: bool


@dataclass(frozen=True, eq=False)
class LocalStep:
    """How much of a step `Scene.local_step` has left."""

    shares: dict[BodyHandle, Floats]
    """For each body with a target, the share that each vertex takes. A rigid body has one for all."""
    in_contact: Pairs
    """The pairs that are in contact at the start. Their vertices stay there."""


@dataclass(frozen=True, eq=False)
class SurfacePoint:
    """A point on a body's surface, which is its radius away from its elements."""

    body: BodyHandle
    triangle: int | None
    """The index of its element, if that is a triangle."""
    vertices: tuple[int, ...]
    """Those of its triangle, loose edge or particle. A half-space is vertex 0."""
    weights: Floats
    """One for each of those vertices. They sum to 1."""
    position: Floats
    normal: Floats
    """Of unit length, on the side that the question came from."""


class SurfacePoints(_Records):
    """The fields of `SurfacePoint`. Vertices are padded to three with -1, and weights with 0."""

    body: Integers
    """-1 where nothing was found. The weights, the position and the normal are then NaN."""
    triangle: Integers
    vertices: Integers
    weights: Floats
    position: Floats
    normal: Floats


def _surface_fields(measure: str) -> list[tuple[Any, ...]]:
    place: list[tuple[Any, ...]] = [
        ("body", "i8"),
        ("triangle", "i8"),
        ("vertices", "i8", 3),
    ]
    point = [(name, "f8", 3) for name in ("weights", "position", "normal")]
    return [*place, (measure, "f8"), *point]


class Casts(SurfacePoints):
    """A record array with what each ray or ball hits."""

    share: Floats
    """Of the way that it has gone. It is `inf` for a miss."""
    _fields = _surface_fields("share")


class NearestPoints(SurfacePoints):
    """A record array with the surface point that is nearest to each point."""

    distance: Floats
    """It is `inf` where nothing is near enough."""
    _fields = _surface_fields("distance")


class ContactRows(Pairs):
    """A record array of constraints on your array `x`: `normal · Σ weights[i] x[indices[i]] ≥ least`.

    A body that is not in `x` has no weights. Its motion is part of the right side.
    """

    indices: Integers
    weights: Floats
    normal: Floats
    least: Floats
    """The right side at the start and at the end of the step. It is linear in between."""
    outside_travel: Floats
    """What a body that is not in `x` adds to the change of the sum. Friction opposes the two."""
    friction: Floats
    _fields = Pairs._fields + [
        ("indices", "i8", 4),
        ("weights", "f8", 4),
        ("normal", "f8", 3),
        ("least", "f8", 2),
        ("outside_travel", "f8", 3),
        ("friction", "f8"),
    ]


class Corrections(_Records):
    """A record array of the vertices that the guard has moved from their targets."""

    index: Integers
    """In your array. None occurs twice."""
    displacement: Floats
    _fields: ClassVar[list[tuple[Any, ...]]] = [
        ("index", "i8"),
        ("displacement", "f8", 3),
    ]
