"""`untangle` and `Untangler`."""

import copy

import ipctk
import numpy as np
import pytest
from exact_ccd import Layer, Mesh, Untangler, untangle

SIDE = 12
FLOOR = [[-9, -9, 0], [9, -9, 0], [0, 9, 0]], [[0, 1, 2]]


def sheet(dent, height=0.0):
    """A unit square at a height, with a dent of some depth in its middle."""
    x, y = np.indices((SIDE, SIDE)).reshape(2, -1) / (SIDE - 1) + height / 3
    z = height - dent * np.exp(-30 * ((x - 0.5) ** 2 + (y - 0.5) ** 2))
    corners = np.arange(SIDE**2).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    faces = corners + [0, SIDE, SIDE + 1, 0, SIDE + 1, 1]
    return np.column_stack([x, y, z]), faces.reshape(-1, 3)


def joined(positions, faces):
    return np.vstack(positions).astype(float), np.vstack([faces, faces + SIDE**2])


def ipctk_finds_intersections(positions, faces):
    points, faces = joined(positions, faces)
    mesh = ipctk.CollisionMesh(points, ipctk.edges(faces), faces)
    return ipctk.has_intersections(mesh, points)


@pytest.mark.parametrize("types", ["dd", "ff", "fd"])
def test_crossing_sheets_come_out_clear_by_ipctk_in_their_own_precision(types):
    (lower, faces), (upper, _) = sheet(0), sheet(0.07, 0.05)
    before = [points.astype(dtype) for points, dtype in zip([lower, upper], types)]
    assert ipctk_finds_intersections(before, faces)
    result = untangle([Layer(points, faces) for points in before], gap=0.002)
    assert result.is_clear and not result.is_jump
    assert not ipctk_finds_intersections(result.positions, faces)
    points, all_faces = joined(result.positions, faces)
    assert len(Mesh(len(points), all_faces).close_pairs(points, 0.002)) == 0
    for old, new, movement in zip(before, result.positions, result.movement):
        assert new.dtype == old.dtype
        distances = np.linalg.norm(new.astype(float) - old, axis=1)
        assert movement.vertices == np.count_nonzero(distances)
        assert movement.mean == pytest.approx(distances.mean())
        assert movement.largest == pytest.approx(distances.max())


def test_fixed_layers_and_vertices_stay():
    (lower, faces), (upper, _) = sheet(0), sheet(0.07, 0.05)
    free = untangle([Layer(lower, faces, fixed=True), Layer(upper, faces)])
    assert free.is_clear and (free.positions[0] == lower).all()
    pinned = np.flatnonzero((free.positions[1] != upper).any(axis=1))
    result = untangle([Layer(lower, faces), Layer(upper, faces, fixed=pinned)])
    assert (result.positions[1][pinned] == upper[pinned]).all()


def test_what_cannot_be_parted_is_listed_in_its_layers_own_indices():
    points = [[5, 5, 5], [0, 0, -1], [0, 0, 1], [1, 1, 0.01]]
    layers = [Layer(*FLOOR, fixed=True), Layer(points, [], [[1, 2]], fixed=True)]
    result = untangle(layers, gap=0.1)
    assert not result.is_clear
    assert result.intersections.layers.tolist() == [[0, 1]]
    assert result.intersections.triangles.tolist() == [[0, -1]]
    assert result.intersections.vertices.tolist() == [[[0, 1, 2], [1, 2, -1]]]
    assert [[0, 1, 2], [3, -1, -1]] in result.close_pairs.vertices.tolist()


def test_an_untangler_remembers_the_frame_before_and_a_copy_goes_its_own_way():
    one, two = [Layer(*FLOOR)], [Layer(*FLOOR), Layer(*sheet(0, 1.0))]
    untangler = Untangler()
    assert not untangler.next_frame(one).is_jump
    twin = copy.copy(untangler)
    assert untangler.next_frame(two).is_jump
    assert not twin.next_frame(one).is_jump


def test_a_layer_is_not_changed_by_later_writes_to_its_array():
    points, faces = sheet(0)
    layer = Layer(points, faces)
    points += 1
    assert (untangle([layer]).positions[0] == sheet(0)[0]).all()


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: Untangler(gap=-1), ValueError, "gap is -1"),
        (lambda: Layer(*FLOOR, fixed=[3]), ValueError, r"fixed\[0\] is 3"),
        (lambda: Layer(*FLOOR, fixed=[True] * 3), TypeError, "must hold integers"),
        (lambda: Layer([[0, 0]], []), ValueError, "points has shape"),
        (lambda: untangle([FLOOR]), TypeError, "must be an exact_ccd.Layer"),
        (lambda: untangle(Layer(*FLOOR)), TypeError, "must be a list"),
        (
            lambda: untangle([Layer(*FLOOR), Layer([[0, np.nan, 0]], [])]),
            ValueError,
            r"layers\[1\]: ",
        ),
    ],
)
def test_bad_input_is_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
