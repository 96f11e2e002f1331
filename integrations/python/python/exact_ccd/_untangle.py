"""Repairs meshes that intersect, and certifies the result."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Reals
from ._results import Faults


class Layer:
    """One frame of a body, a garment or a head of hair. It keeps copies of its arrays.

    It may be open or closed, wound either way, and in many pieces. `edges` are rods, and a vertex
    that nothing uses is a particle.

    fixed: True keeps the whole layer where it is, and a list of indices those vertices.
    """

    def __init__(
        self,
        points: ArrayLike,
        triangles: ArrayLike,
        edges: ArrayLike | None = None,
        fixed: bool | ArrayLike = False,
    ) -> None:
        positions = _arrays.reals("points", points, (None, 3))
        count = len(positions)
        if isinstance(fixed, bool | np.bool_):
            fixed = np.arange(count if fixed else 0)
        loose: ArrayLike = [] if edges is None else edges
        self._dtype = positions.dtype
        self._native: _native._Layer = (
            positions.astype(np.float64, order="C"),
            _arrays.indices("triangles", triangles, (None, 3), count).copy(),
            _arrays.indices("edges", loose, (None, 2), count).copy(),
            _arrays.indices("fixed", fixed, (None,), count).copy(),
            positions.dtype == np.float32,
        )


@dataclass(frozen=True)
class Movement:
    """How far the vertices of a layer have moved."""

    vertices: int
    """How many have moved at all."""
    mean: float
    """The mean distance, over all the layer's vertices."""
    largest: float


@dataclass(frozen=True, eq=False)
class Untangled:
    """The result for one frame. If it is not clear, it is the best that was found."""

    positions: tuple[Reals, ...]
    """For each layer, in its own precision, and certified as they are rounded."""
    movement: tuple[Movement, ...]
    """For each layer."""
    intersections: Faults
    """What still intersects."""
    close_pairs: Faults
    """What is still within the gap, and is not a pair of neighbours."""
    is_jump: bool
    """Whether the straight step from the frame before is not clear, or the topology has changed."""

    @property
    def is_clear(self) -> bool:
        """Whether no intersection and no close pair is left."""
        return len(self.intersections) == 0 and len(self.close_pairs) == 0


class Untangler:
    """Untangles the frames of an animation, each from the one before. `gap` is as for `untangle`.

    `copy.copy` gives one that goes on from the same frame, independently.
    """

    def __init__(self, gap: float = 0.0) -> None:
        self._native = _native.Untangler(_arrays.real("gap", gap))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin._native = self._native.copy()
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def next_frame(self, layers: Iterable[Layer]) -> Untangled:
        """Untangles the next frame. Its layers are listed innermost first."""
        if isinstance(layers, Layer):
            raise TypeError("layers must be a list, also of a single Layer")
        given = list(layers)
        for index, layer in enumerate(given):
            if not isinstance(layer, Layer):
                found = type(layer).__name__
                raise TypeError(
                    f"layers[{index}] must be an exact_ccd.Layer, not {found}"
                )
        results, intersections, close_pairs, is_jump = self._native.next_frame(
            [layer._native for layer in given]
        )
        return Untangled(
            positions=tuple(
                np.frombuffer(data).reshape(-1, 3).astype(layer._dtype, copy=False)
                for layer, (data, _) in zip(given, results)
            ),
            movement=tuple(Movement(*movement) for _, movement in results),
            intersections=Faults._of(intersections),
            close_pairs=Faults._of(close_pairs),
            is_jump=is_jump,
        )


def untangle(layers: Iterable[Layer], gap: float = 0.0) -> Untangled:
    """Moves the vertices of one frame as little as it can, until nothing intersects.

    layers: innermost first. Where two cross, the later one ends outside.
    gap: nothing but neighbours is to be within this distance.

    It raises nothing if it cannot finish, so look at the result's `is_clear`.
    """
    return Untangler(gap).next_frame(layers)
