"""Turns what users pass into the arrays that `_native` reads, without changing any value."""

from __future__ import annotations

import numbers
import operator
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Reals: TypeAlias = NDArray[np.floating[Any]]
Precision: TypeAlias = np.dtype[np.floating[Any]]
Step: TypeAlias = tuple[Reals, Reals]
# It is a union because that is what mypy's stubtest expects of such an alias.
Detection: TypeAlias = Literal["touch"] | Literal["parity"]  # noqa: PYI030
# The length of each axis: a number, a choice of numbers, or None for any.
Shape: TypeAlias = tuple[int | tuple[int, ...] | None, ...]

# Every integer up to this is a float64.
EXACT_INTEGERS = 2.0**53
PLANE_OR_SPACE = (2, 3)


def reals(name: str, value: ArrayLike, shape: Shape) -> Reals:
    """An aligned array of float32 if that is given, and of float64 otherwise."""
    array = _shaped(name, value, shape)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "fiuO":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if kind == "f" and size <= 8:
        # NumPy has already rounded any large integer that shares a list with a float.
        if isinstance(value, list | tuple) and (np.abs(array) >= EXACT_INTEGERS).any():
            return _exactly(name, np.asarray(value, dtype=object))
        return _native_order(array, np.float32 if size == 4 else np.float64)
    if kind in "iu" and (np.abs(widened := array.astype(float)) < EXACT_INTEGERS).all():
        return widened
    return _exactly(name, array)


def doubles(name: str, value: ArrayLike, shape: Shape) -> Reals:
    return reals(name, value, shape).astype(np.float64, copy=False)


def in_precision(name: str, value: ArrayLike, shape: Shape, dtype: Precision) -> Reals:
    """An array of `dtype`. It refuses any number that this would change."""
    array = reals(name, value, shape)
    if array.dtype == dtype:
        return array
    with np.errstate(over="ignore"):
        converted = array.astype(dtype)
    if (is_changed := (converted != array) & ~np.isnan(array)).any():
        place = int(is_changed.argmax())
        raise ValueError(
            f"{_entry(name, array, place)} is {array.flat[place]}, which {dtype} cannot hold "
            f"exactly: pass an array of {dtype}"
        )
    return converted


def points(name: str, value: ArrayLike, dtype: Precision) -> Reals:
    """`in_precision` for rows of three. A solver calls it in each substep, so it is quick to accept."""
    if (
        type(value) is np.ndarray
        and value.dtype is dtype
        and value.shape[1:] == (3,)
        and value.flags.aligned
    ):
        return value
    return in_precision(name, value, (None, 3), dtype)


def finite(name: str, array: Reals) -> Reals:
    if not (is_finite := np.isfinite(array)).all():
        place = int(is_finite.argmin())
        entry = f"{_entry(name, array, place)} is {array.flat[place]}"
        raise ValueError(f"{entry}, but must be finite")
    return array


def vector(name: str, value: ArrayLike, length: int = 3) -> list[float]:
    coordinates: list[float] = reals(name, value, (length,)).tolist()
    return coordinates


def per_vertex(name: str, value: ArrayLike) -> Reals:
    return np.ascontiguousarray(doubles(name, value, (None,)))


def real(name: str, value: SupportsFloat) -> float:
    if isinstance(value, float):
        return value
    return float(reals(name, np.asarray(value), ()))


def step(
    start: ArrayLike,
    end: ArrayLike,
    shape: Shape,
    names: tuple[str, str] = ("start", "end"),
) -> Step:
    """Both frames in float32 if both are given so, and in float64 otherwise."""
    first = reals(names[0], start, shape)
    second = reals(names[1], end, first.shape)
    return (first, second) if first.dtype == second.dtype else _widened(first, second)


def double_step(
    start: ArrayLike, end: ArrayLike, shape: Shape, name: str = "start"
) -> Step:
    return _widened(*step(start, end, shape, (name, "end")))


def frame(name: str, positions: ArrayLike, shape: Shape) -> Step:
    array = reals(name, positions, shape)
    return array, array


def integers(
    name: str, value: ArrayLike, shape: Shape, low: int, high: int
) -> NDArray[Any]:
    """An array whose entries are all integers from `low` to `high`."""
    array = _shaped(name, value, shape)
    if array.dtype.kind not in "iu":
        # NumPy makes floats or objects of Python's integers when no one type holds them all.
        given, array = array.dtype, np.asarray(value, dtype=object).reshape(array.shape)
        if not all(
            isinstance(x, numbers.Integral) and not isinstance(x, bool)
            for x in array.flat
        ):
            raise TypeError(f"{name} must hold integers, not {given}")
    if array.size == 0 or (array.dtype == np.uint32 and high == 2**32 - 1):
        return array
    is_low = array.dtype.kind != "u" and int(array.min()) < low
    if is_low or int(array.max()) > high:
        place = int(array.argmin() if is_low else array.argmax())
        entry = f"{_entry(name, array, place)} is {array.flat[place]}"
        if is_low and low == 0:
            raise ValueError(f"{entry}, but must not be negative")
        raise ValueError(f"{entry}, which is out of range: {low} to {high}")
    return array


def indices(
    name: str, value: ArrayLike, shape: Shape, count: int
) -> NDArray[np.uint32]:
    """Indices into `count` vertices, in C order."""
    array = integers(name, value, shape, 0, min(count, 2**32) - 1)
    return np.ascontiguousarray(_native_order(array, np.uint32))


def natural(name: str, value: SupportsIndex) -> int:
    number = operator.index(value)
    if not 0 <= number < 2**63:
        raise ValueError(f"{name} is {number}, but must not be negative or beyond 2^63")
    return number


def limit(name: str, value: SupportsIndex | None) -> int | None:
    return None if value is None else natural(name, value)


def budget(
    max_sweeps: int | None, max_work: int | None
) -> tuple[int | None, int | None]:
    return limit("max_sweeps", max_sweeps), limit("max_work", max_work)


def masks(name: str, value: ArrayLike, shape: Shape) -> NDArray[np.uint32]:
    """Sets of 32 groups. One may be negative, as `~1` is."""
    array = integers(name, value, shape, -(2**31), 2**32 - 1)
    return array.astype(np.int64).astype(np.uint32, order="C")


def is_parity(detection: Detection) -> bool:
    if detection not in ("touch", "parity"):
        raise ValueError(f"detection is {detection!r}, but must be 'touch' or 'parity'")
    return detection == "parity"


def _widened(start: Reals, end: Reals) -> Step:
    return start.astype(np.float64, copy=False), end.astype(np.float64, copy=False)


def _shaped(name: str, value: ArrayLike, shape: Shape) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} has no regular shape: {error}") from None
    if array.shape == shape:
        return array
    choices = [(n,) if isinstance(n, int) else n for n in shape]
    if array.ndim == len(shape) and all(
        allowed is None or n in allowed for n, allowed in zip(array.shape, choices)
    ):
        return array
    # An empty list has no columns to count, and neither have ipctk's empty matrices.
    if array.shape in ((0,), (0, 0)) and shape and shape[0] in (None, 0):
        return array.reshape([allowed[-1] if allowed else 0 for allowed in choices])
    lengths = [" or ".join(map(str, allowed or "n")) for allowed in choices]
    wanted = ", ".join(lengths) + ("," if len(lengths) == 1 else "")
    raise ValueError(f"{name} has shape {array.shape}, but must have shape ({wanted})")


def _native_order(array: NDArray[Any], scalar: type[np.generic]) -> NDArray[Any]:
    # An explicit "<f8" equals float64, but its buffer has another format, which PyO3 refuses.
    if (
        array.dtype.type is scalar
        and array.dtype.byteorder == "="
        and array.flags.aligned
    ):
        return array
    return array.astype(scalar, order="C")


def _exactly(name: str, array: NDArray[Any]) -> Reals:
    """Converts to float64 one number at a time, and refuses any that this would change."""
    converted = np.empty(array.size)
    for place, given in enumerate(array.flat):
        if not isinstance(given, numbers.Real):
            raise TypeError(
                f"{_entry(name, array, place)} is {given!r}, not a real number"
            )
        # Python compares its own integers with floats exactly. NumPy rounds them first.
        number: Any = int(given) if isinstance(given, numbers.Integral) else given
        try:
            nearest = float(number)
        except OverflowError:
            nearest = np.inf
        if nearest != number and not np.isnan(nearest):
            raise ValueError(
                f"{_entry(name, array, place)} is {given!s}, which float64 cannot hold "
                "exactly: round it yourself"
            )
        converted[place] = nearest
    return converted.reshape(array.shape)


def _entry(name: str, array: NDArray[Any], place: int) -> str:
    index = ", ".join(map(str, np.unravel_index(place, array.shape)))
    return f"{name}[{index}]" if index else name
