"""Many pair queries at once, on SIMD and threads. The answers are those of the single calls."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import PLANE_OR_SPACE, real
from ._results import Kind

__all__ = ["Batch"]

_POINT_COUNTS = (2, 3, 4)


class Batch:
    """A list of queries. Each method gives an array with one answer per query.

    `start` and `end` have the shape (queries, points, coordinates). A query has the points of its
    kind, or four of which the rest are not read. The batch may refer to the arrays and not copy them.
    """

    def __init__(self, start: ArrayLike, end: ArrayLike) -> None:
        first, second = _arrays.double_step(
            start, end, (None, _POINT_COUNTS, PLANE_OR_SPACE)
        )
        count, width, dimension = first.shape
        if count * width > 2**32:
            raise ValueError(f"a batch may have 2^32 points, not {count * width}")
        self._step = first.reshape(-1, dimension), second.reshape(-1, dimension)
        self._set_queries(
            np.arange(count * width, dtype=np.uint32).reshape(count, width)
        )

    @classmethod
    def indexed(cls, start: ArrayLike, end: ArrayLike, queries: ArrayLike) -> Self:
        """Queries given as rows of indices, into the positions at the start and at the end.

        Four columns of uint32 in C order are the fastest, since any others are converted.
        """
        batch = cls.__new__(cls)
        batch._step = _arrays.double_step(start, end, (None, PLANE_OR_SPACE))
        # Each method checks the range anyway, so uint32 needs no pass of its own.
        is_ready = isinstance(queries, np.ndarray) and queries.dtype == np.uint32
        count = 2**32 if is_ready else len(batch._step[0])
        batch._set_queries(
            _arrays.indices("queries", queries, (None, _POINT_COUNTS), count)
        )
        return batch

    def __len__(self) -> int:
        return len(self._queries)

    def vertex_face(self) -> NDArray[np.bool_]:
        """`exact_ccd.vertex_face` for each query."""
        return self._touches(Kind.VERTEX_FACE, by_parity=False)

    def edge_edge(self) -> NDArray[np.bool_]:
        """`exact_ccd.edge_edge` for each query."""
        return self._touches(Kind.EDGE_EDGE, by_parity=False)

    def point_triangle(self) -> NDArray[np.bool_]:
        """`exact_ccd.point_triangle` for each query."""
        return self._touches(Kind.VERTEX_FACE, by_parity=True)

    def segment_segment(self) -> NDArray[np.bool_]:
        """`exact_ccd.segment_segment` for each query."""
        return self._touches(Kind.EDGE_EDGE, by_parity=True)

    def toi(self, kind: Kind, gap: float = 0.0) -> NDArray[np.float64]:
        """The time of impact of each query, and infinity where there is none."""
        return self.toi_until(kind, gap, 1.0)

    def toi_until(self, kind: Kind, gap: float, bound: float) -> NDArray[np.float64]:
        """The same, with infinity also for a time above `bound`."""
        self._check_width(Kind(kind))
        times = _native.batch_times(
            kind, self._step, self._queries, real("gap", gap), real("bound", bound)
        )
        return np.frombuffer(times, np.float64)

    def _touches(self, kind: Kind, by_parity: bool) -> NDArray[np.bool_]:
        self._check_width(kind)
        answers = _native.batch_touches(kind, self._step, self._queries, by_parity)
        return np.frombuffer(answers, np.bool_)

    def _set_queries(self, queries: NDArray[np.uint32]) -> None:
        self._width = queries.shape[1]
        if self._width < 4:
            queries = queries.take(range(4), axis=1, mode="clip")
        self._queries = queries

    def _check_width(self, kind: Kind) -> None:
        if self._width not in (kind.point_count, 4):
            raise ValueError(
                f"the batch's shape has {self._width} points in a query, "
                f"but {kind.name} has {kind.point_count}"
            )
