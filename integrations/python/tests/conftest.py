import os
from pathlib import Path

import numpy as np
import pytest
from exact_ccd import Mesh


@pytest.fixture
def data():
    if "CCD_DATA" not in os.environ:
        pytest.skip("CCD_DATA is not set, so the public scenes are NOT tested")
    return Path(os.environ["CCD_DATA"])


@pytest.fixture
def fall():
    """A particle falls through a triangle, and meets it at t = 0.25."""
    start = np.array([[1.0, 1, 1], [0, 0, 0], [4, 0, 0], [0, 4, 0]])
    end = start.copy()
    end[0, 2] = -3
    return Mesh(4, [[1, 2, 3]]), start, end


@pytest.fixture
def sheets():
    """Makes two bumpy sheets, of which the upper falls through the lower."""

    def make(side, seed=0):
        random = np.random.default_rng(seed)
        flat = np.column_stack(
            [*np.indices((side, side)).reshape(2, -1), np.zeros(side**2)]
        )
        start = np.vstack([flat, flat + [0.3, 0.4, 1]]) + random.uniform(
            -0.1, 0.1, (2 * side**2, 3)
        )
        end = start + random.uniform(-0.1, 0.1, start.shape)
        end[side**2 :, 2] -= 2
        corners = np.arange(2 * side**2).reshape(2, side, side)[:, :-1, :-1]
        squares = corners.reshape(-1, 1) + [0, side, side + 1, 0, side + 1, 1]
        return squares.reshape(-1, 3), start, end

    return make
