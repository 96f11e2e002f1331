"""The collision code of an engine's step: contacts for its solver, and the guard after it."""

from __future__ import annotations

import copy
from typing import NoReturn, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .. import _arrays, _native
from .._arrays import Reals, real
from .._native import BodyHandle
from ._results import ContactRows, Corrections, Report, report_of
from ._scene import Scene


class ContactSet:
    """The contacts of a step, for a solver that keeps all its positions in one array of shape (n, 3).

    Keep it from step to step, and `place` the bodies once. In each step:

    1. `set_targets` to where inertia would take things, and `update`.
    2. Solve, and `project` in each substep. That gives thickness and friction.
    3. `resolve`, and add the `corrections` to your velocities. That gives the guarantee.

    So the contacts need not be exact: a rare one may be missing. What is not placed moves straight
    to its target in the scene. A rigid body with a mass gets its impulses from `resolve` alone.
    """

    def __init__(self) -> None:
        self._native = _native.ContactSet()

    def place(self, body: BodyHandle, first: SupportsIndex) -> None:
        """Says that a body's vertices are in your array from row `first` on.

        Every deformable body needs a place. A scripted one may have one, and then takes its targets
        from the array too.
        """
        self._native.place(body, _arrays.natural("first", first))

    def set_margin(self, body: BodyHandle, margin: float) -> None:
        """Sets how far beyond their gap a body's contacts are looked for.

        A pair has the larger margin of its two bodies. The default is a deformable body's largest
        radius, and 0 for any other. A third of the cloth's edge suits a limb.
        """
        self._native.set_margin(body, real("margin", margin))

    def set_targets(self, scene: Scene, targets: ArrayLike) -> None:
        """Sets the target of every placed body that is not fixed."""
        self._native.set_targets(_of(scene), scene._frame("targets", targets))

    def update(self, scene: Scene) -> None:
        """Replaces the contacts with those on the way to the scene's targets."""
        self._native.update(_of(scene))

    def extend(self, scene: Scene, solved: ArrayLike) -> bool:
        """Takes a second look, from the solver's result. If it gives True, solve the step again.

        What was stopped hard, as by the floor, may now be in the way of something else.
        """
        return self._native.extend(_of(scene), scene._frame("solved", solved))

    def project(
        self, positions: Reals, before: ArrayLike, share_of_step: float
    ) -> None:
        """One pass over the contacts, which changes `positions` in place.

        before: the positions at the start of this substep.
        share_of_step: how much of the step has passed at its end, from 0 to 1.
        """
        own = _in_c_order(positions)
        earlier = _arrays.points("before", before, own.dtype)
        if np.may_share_memory(own, earlier):
            earlier = earlier.copy()
        self._native.project(
            own, (earlier, earlier), real("share_of_step", share_of_step)
        )
        if own is not positions:
            positions[...] = own

    def rows(self) -> ContactRows:
        """The contacts, for a solver of another kind. Those with fixed obstacles come last."""
        return ContactRows._of(self._native.rows())

    def resolve(
        self,
        scene: Scene,
        positions: Reals,
        *,
        max_sweeps: int | None = None,
        max_work: int | None = None,
    ) -> Report:
        """Guards the solver's result, and takes the step. This is `Scene.resolve` for cores only.

        `positions` has the targets, and is left with the certified positions.
        """
        native, own = _of(scene), _in_c_order(positions)
        if own.dtype != scene.dtype:
            raise TypeError(
                f"positions are {own.dtype}, but the scene is {scene.dtype}"
            )
        report = self._native.resolve(native, own, _arrays.budget(max_sweeps, max_work))
        if own is not positions:
            positions[...] = own
        return report_of(report)

    def corrections(self) -> Corrections:
        """How far the last `resolve` has moved vertices from their targets, without any pushes.

        Add that, over the length of the step, to their velocities.
        """
        return Corrections._of(self._native.corrections())

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _native=self._native.copy())
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return copy.copy(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a ContactSet cannot be pickled: make one beside each Scene")


def _of(scene: Scene) -> _native.Scene:
    if not isinstance(scene, Scene):
        raise TypeError(f"scene must be an exact_ccd.Scene, not {type(scene).__name__}")
    return scene._native


def _in_c_order(positions: Reals) -> Reals:
    """The array itself if `_native` can write to it, and otherwise a copy to write back."""
    if not isinstance(positions, np.ndarray) or positions.dtype.char not in "fd":
        raise TypeError(
            "positions are changed in place, so they must be an array of float32 or float64"
        )
    if not positions.flags.writeable:
        raise ValueError("positions are changed in place, but the array is read-only")
    dtype = np.dtype(positions.dtype.char)
    return np.ascontiguousarray(_arrays.points("positions", positions, dtype))
