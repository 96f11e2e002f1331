"""The description of a body, before it is in a scene."""

from __future__ import annotations

from typing import Any, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .. import _arrays, _native
from .._arrays import Precision, Reals


class Settings(TypedDict, total=False):
    """The keywords of a `Body`, whose help describes them."""

    edges: ArrayLike
    tetrahedra: ArrayLike
    radius: float
    radii: ArrayLike
    core: float
    skin: float
    solid: bool
    max_stretch: float
    rest: ArrayLike
    friction: float
    friction_per_vertex: ArrayLike
    inverse_mass: float
    inverse_masses: ArrayLike
    groups: ArrayLike
    self_collision: bool
    obstacle_collision: bool
    pose: tuple[ArrayLike, ArrayLike]
    pivot: ArrayLike
    inverse_inertia: ArrayLike


# Either of these would overwrite the other.
ALTERNATIVES = (
    ("radius", "radii"),
    ("core", "skin"),
    ("friction", "friction_per_vertex"),
    ("inverse_mass", "inverse_masses"),
)


class Body:
    """Triangles, loose edges and particles that share their vertices and their settings.

    Make one with `fixed`, `scripted`, `rigid`, `deformable` or `half_space`. It keeps copies of its
    arrays, can be pickled, and may be inserted many times, which builds its tree once. A vertex that
    nothing uses is a particle. `Scene.insert` reports a value that is out of range.

    edges: loose edges, such as those of a rope.
    tetrahedra: a solid, of which the surface collides. Its faces come after the body's own.
    radius, or radii for each vertex: half the thickness, 0 by default.
    core: the part of the radius that `resolve` certifies, 0 by default.
    skin: makes all of the radius the core. What the guard stops is left this much further out.
    solid: the triangles enclose a volume, and are wound anticlockwise as seen from outside. What is
        inside is then pushed out.
    max_stretch: a correction pulls its neighbours along, so that edges stay within about this
        multiple, such as 1.1, of their length at rest.
    rest: the shape in which neighbours and stretch are judged, if not the inserted one.
    friction, or friction_per_vertex: Coulomb's coefficient. A contact uses the geometric mean of its
        two sides. A body that has none takes that of what it touches.
    inverse_mass, or inverse_masses for each vertex: 1 by default, and 0 pins. For a rigid body it is
        that of the whole, and with the default of 0 it always reaches its target.
    groups: two 32-bit masks: the groups that it is in, and those that it meets.
    self_collision: by default only a deformable body collides with itself.
    obstacle_collision: whether it meets fixed and scripted bodies, as deformable and rigid ones do.

    For a rigid body only:

    pose: where its pivot starts, and the quaternion `[x, y, z, w]` that it is turned by.
    pivot: the point of its own frame that it turns about, which should be its centre of mass.
    inverse_inertia: the inverse of its inertia tensor, about the pivot and in its own frame.
    """

    _kind: str
    _points: Reals
    _triangles: _native._Indices
    _settings: dict[str, Any]
    _natives: dict[Precision, _native.Body]

    def __init__(self) -> None:
        raise TypeError("use Body.fixed, scripted, rigid, deformable or half_space")

    @classmethod
    def fixed(
        cls, points: ArrayLike, triangles: ArrayLike = (), **settings: Unpack[Settings]
    ) -> Self:
        """A body that never moves, such as a level. A step costs only what comes near it."""
        return cls._new("fixed", points, triangles, settings)

    @classmethod
    def scripted(
        cls, points: ArrayLike, triangles: ArrayLike = (), **settings: Unpack[Settings]
    ) -> Self:
        """A body that always reaches its target, such as an animated character."""
        return cls._new("scripted", points, triangles, settings)

    @classmethod
    def rigid(
        cls, points: ArrayLike, triangles: ArrayLike = (), **settings: Unpack[Settings]
    ) -> Self:
        """A body that moves by its pose, with its points in a frame of its own."""
        return cls._new("rigid", points, triangles, settings)

    @classmethod
    def deformable(
        cls, points: ArrayLike, triangles: ArrayLike = (), **settings: Unpack[Settings]
    ) -> Self:
        """A body that collisions push, such as cloth, hair or a soft solid."""
        return cls._new("deformable", points, triangles, settings)

    @classmethod
    def half_space(
        cls, point: ArrayLike, normal: ArrayLike, **settings: Unpack[Settings]
    ) -> Self:
        """A fixed body that is all behind a plane. The normal points out of it."""
        rows = [_arrays.vector("point", point), _arrays.vector("normal", normal)]
        return cls._new("half_space", rows, (), settings)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_natives": {}}

    def __repr__(self) -> str:
        if self._kind == "half_space":
            return "<exact_ccd half-space>"
        return f"<exact_ccd {self._kind} body of {len(self._points)} vertices>"

    @classmethod
    def _new(
        cls, kind: str, points: ArrayLike, triangles: ArrayLike, settings: Settings
    ) -> Self:
        for one, other in ALTERNATIVES:
            if one in settings and other in settings:
                raise TypeError(f"a body takes {one} or {other}, but not both")
        body = object.__new__(cls)
        body._kind, body._natives = kind, {}
        body._points = _arrays.reals("points", points, (None, 3)).copy()
        count = len(body._points)
        body._triangles = _arrays.indices(
            "triangles", triangles, (None, 3), count
        ).copy()
        body._settings = {
            name: _setting(name, value, count) for name, value in settings.items()
        }
        return body

    def _native(self, dtype: Precision) -> _native.Body:
        if dtype not in self._natives:
            # `_native` takes these as float64, and would round them.
            given = self._settings
            places = {name: given[name] for name in given if name in ("rest", "pivot")}
            places |= zip(("centre", "rotation"), given.get("pose", ()))
            for name, value in places.items():
                _arrays.in_precision(name, value, np.shape(value), dtype)
            name = "[point, normal]" if self._kind == "half_space" else "points"
            points = _arrays.points(name, self._points, dtype)
            self._natives[dtype] = _native.Body(
                self._kind, (points, points), self._triangles, given
            )
        return self._natives[dtype]


def _setting(name: str, value: Any, count: int) -> object:
    """A setting as `_native` reads it, in memory of its own."""
    match name:
        case "radius" | "core" | "skin" | "max_stretch" | "friction" | "inverse_mass":
            return _arrays.real(name, value)
        case "radii" | "friction_per_vertex" | "inverse_masses":
            return _arrays.per_vertex(name, value).copy()
        case "solid" | "self_collision" | "obstacle_collision":
            return bool(value)
        case "edges" | "tetrahedra":
            width = 2 if name == "edges" else 4
            return _arrays.indices(name, value, (None, width), count).copy()
        case "rest":
            return _arrays.doubles(name, value, (count, 3)).copy()
        case "groups":
            return _arrays.masks(name, value, (2,)).tolist()
        case "pose":
            if not isinstance(value, tuple | list) or len(value) != 2:
                raise TypeError("pose must be a tuple of a centre and a rotation")
            centre, rotation = value
            return _arrays.vector("centre", centre), _arrays.vector(
                "rotation", rotation, 4
            )
        case "pivot":
            return _arrays.vector(name, value)
        case "inverse_inertia":
            return _arrays.doubles(name, value, (3, 3)).tolist()
    raise TypeError(f"a body has no setting {name!r}")
