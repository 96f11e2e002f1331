"""Pairs and batches, against the known answers."""

import csv
from pathlib import Path

import exact_ccd
import numpy as np
import pytest
from exact_ccd import Batch, Inversion, Kind, contact, planar, rigid, toi

KINDS = dict(zip(["vf", "ee", "ve", "vv"], Kind))
ORIGIN, UPRIGHT = [0, 0, 0], [0, 0, 0, 1]


def known(name):
    with (Path(__file__).parents[3] / "tests/data" / name).open() as file:
        rows = list(csv.reader(file))[1:]
    numbers = np.array([[float(x or "inf") for x in row[2:]] for row in rows])
    return np.array([KINDS[row[1]] for row in rows]), numbers


def or_never(time):
    return np.inf if time is None else time


@pytest.mark.parametrize("kind", Kind)
def test_pairs_and_batches_have_the_known_answers(kind):
    kinds, numbers = known("generated.csv")
    gaps, parities, times = numbers[kinds == kind, :3].T
    points = numbers[kinds == kind, 3:].reshape(-1, 2, 4, 3)
    starts, ends = points[:, :, : kind.point_count].swapaxes(0, 1)
    name, touching = kind.name.lower(), np.isfinite(times[gaps == 0]).tolist()
    assert len(set(touching)) == 2

    found = map(getattr(toi, name), starts, ends, gaps)
    assert list(map(or_never, found)) == times.tolist()
    thin = starts[gaps == 0], ends[gaps == 0]
    assert [exact_ccd.touches(kind, *pair) for pair in zip(*thin)] == touching
    for gap in np.unique(gaps):
        batch, expected = (
            Batch(starts[gaps == gap], ends[gaps == gap]),
            times[gaps == gap],
        )
        assert (batch.toi(kind, gap) == expected).all()
    early = np.where(times <= 0.5, times, np.inf)[gaps == 0]
    assert (Batch(*thin).toi_until(kind, 0, 0.5) == early).all()

    if kind.point_count == 4:
        by_parity = ("point_triangle", "segment_segment")[kind]
        queries = np.arange(4 * len(starts)).reshape(-1, 4)
        batch = Batch.indexed(
            starts.reshape(-1, 3)[::-1],
            ends.reshape(-1, 3)[::-1],
            queries.max() - queries,
        )
        assert (getattr(batch, by_parity)() == parities).all()
        assert getattr(batch, name)()[gaps == 0].tolist() == touching
        assert (
            list(map(getattr(exact_ccd, by_parity), starts, ends)) == parities.tolist()
        )
        assert list(map(getattr(exact_ccd, name), *thin)) == touching


def test_rigid_pairs_have_the_known_answers():
    kinds, numbers = known("rigid.csv")
    assert len(kinds) == 1800
    for kind, row in zip(map(Kind, kinds), numbers):
        bodies = [np.split(body, [3, 6, 9, 13]) for body in (row[14:31], row[31:])]
        a, b = (rigid.Motion(c0, q0, c1, q1, pivot) for pivot, c0, c1, q0, q1 in bodies)
        query = getattr(rigid, kind.name.lower())
        assert or_never(query(row[2:14].reshape(4, 3), a, b, row[0])) == row[1]


def test_a_falling_drop_meets_a_turning_rod():
    turn = rigid.Motion(ORIGIN, UPRIGHT, ORIGIN, [0, 0, 1, 0])
    start, end = ([[0, 1, z], [0, 0, 0], [2, 0, 0]] for z in (1, -1))
    pair = rigid.Pair(Kind.VERTEX_EDGE, start, None, turn, end)
    assert (pair.time_of_impact(), pair.until(0, 0.4)) == (0.5, None)
    assert pair.contact(0.5).points == pytest.approx(np.array([[0, 1, 0]] * 2))
    assert turn.position([2, 0, 0], 1) == pytest.approx([-2, 0, 0])
    with pytest.raises(ValueError, match="end must be given"):
        rigid.Pair(Kind.VERTEX_EDGE, start, None, turn)
    with pytest.raises(ValueError, match="quaternion"):
        rigid.Motion(ORIGIN, [0, 0, 0, 0], ORIGIN, UPRIGHT)


def test_planes_contacts_and_inversions(fall):
    _, start, end = fall
    assert toi.vertex_plane(start[0], end[0], ORIGIN, [0, 0, 2], gap=0.5) == 0.125
    drop = rigid.Motion(ORIGIN, UPRIGHT, [0, 0, -4], UPRIGHT)
    assert rigid.vertex_plane(start[0], drop, ORIGIN, [0, 0, 1]) == 0.25
    assert toi.until(Kind.VERTEX_FACE, start, end, bound=0.2) is None
    closest = contact.vertex_face(start, end, 0.125)
    assert (closest.distance, closest.normal.tolist()) == (0.5, [0, 0, 1])
    assert closest.weights.tolist() == [1, -0.5, -0.25, -0.25]
    assert (toi.tetrahedron(start, end), toi.tetrahedron(start, start)) == (0.25, None)
    assert toi.first_inversion(start, end, [[3, 2, 1, 0]]) == Inversion(0, 0.25)


def test_pairs_in_a_plane():
    start, end = ([[x, 0], [0, -1], [0, 1]] for x in (1, -3))
    assert planar.vertex_edge(start, end, gap=0.5) == 0.125
    assert planar.vertex_vertex([[0, 0], [3, 0]], [[0, 0], [-1, 0]], 1) == 0.5
    assert planar.triangle(start, end) == 0.25
    assert contact.vertex_edge(start, end, 0).normal.tolist() == [1, 0]
    assert Batch([start], [end]).toi(Kind.VERTEX_EDGE).tolist() == [0.25]
