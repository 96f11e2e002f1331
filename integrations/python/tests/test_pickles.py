"""What goes to a worker process or into a file, and what the first release wrote there."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from exact_ccd import Impact, Kind, Mesh, planar, resolve, response, rigid


def reloaded(value):
    return pickle.loads(pickle.dumps(value))


def released(name):
    return pickle.loads(
        (Path(__file__).parent / f"released/{name}.pickle").read_bytes()
    )


def test_pickles_of_the_first_release_load():
    impact = Impact(Kind.VERTEX_FACE, (0, 1, 2, 3), 0, 0.25)
    assert released("first_impact") == released("safe_step").impact == impact
    assert released("impacts").time.tolist() == [0.25]
    assert released("batch").toi(Kind.VERTEX_FACE).tolist() == [0.25]
    step = released("resolution")
    assert step.positions[0, 2] == pytest.approx(0.01) and len(step.impulses) == 1
    assert (step.stats.sweeps, step.stats.work, step.stats.forced_stops) == (1, 0, 0)


@pytest.mark.parametrize(
    ("change", "time"),
    [
        (lambda mesh: None, 0.25),
        (lambda mesh: mesh.set_radii([0.25, 0, 0, 0.5]), 0.0625),
        (lambda mesh: mesh.set_obstacles(range(4)), None),
        (lambda mesh: mesh.set_groups([[1, 1]] + [[2, 2]] * 3), None),
        (Mesh.without_unused_vertices, None),
    ],
)
def test_a_mesh_keeps_its_settings(fall, change, time):
    mesh, start, end = fall
    untouched = copy.copy(mesh)
    twin = reloaded(reloaded(copy.copy(change(mesh) or mesh)))
    assert getattr(twin.first_impact(start, end), "time", None) == time
    assert reloaded(untouched).first_impact(start, end).time == 0.25


def test_a_mesh_keeps_the_values_that_it_accepted(fall):
    mesh, start, end = fall
    radii, edges = np.array([0.5, 0, 0, 0]), mesh.edges
    mesh.set_radii(radii)
    mesh.set_rest(start)
    mesh.set_result_limit(1)
    radii[0] = -1
    with pytest.raises(ValueError, match="radius"):
        mesh.set_radii(radii)
    twin = reloaded(mesh)
    assert (twin.edges == edges).all() and not twin.edges.flags.writeable
    assert twin.first_impact(start, end).time == 0.125
    assert resolve(twin, start, start, [1, 0, 0, 0], max_stretch=1.1).stats.sweeps
    twin.set_result_limit(0)
    with pytest.raises(ValueError, match="limit of 0"):
        reloaded(twin).impacts(start, end)


def test_a_mesh_in_a_plane_keeps_its_edges_and_its_neighbour_rule():
    rope, mesh = [[0, 0], [1, 0], [2, 0]], planar.Mesh(3, [[0, 1], [1, 2]])
    assert not reloaded(mesh).is_clear(rope, rope, 2)
    mesh.set_neighbour_rule(rope)
    assert reloaded(mesh).is_clear(rope, rope, 2)


def test_a_rigid_pair_keeps_its_motions(fall):
    upright = [0, 0, 0, 1]
    still = rigid.Motion([0, 0, 0], upright, [0, 0, 0], upright)
    falling = rigid.Motion([0, 0, 0], upright, [0, 0, -4], upright, pivot=[0, 0, 0.5])
    pair = rigid.Pair(Kind.VERTEX_FACE, fall[1], falling, still)
    assert reloaded(pair).time_of_impact() == 0.125


def next_step(mesh, positions, memory):
    masses = np.repeat([0, 1], len(positions) // 2)
    end = positions + np.outer(masses, [0.001, 0, -0.05])
    options = {"thickness": 0.1, "friction": 0.5, "memory": memory}
    return resolve(mesh, positions, end, masses, **options).positions


def test_a_worker_goes_on_from_a_memory_bit_for_bit(sheets):
    triangles, positions, _ = sheets(6)
    mesh, memory = Mesh(72, triangles), response.Memory()
    for _ in range(30):
        positions = next_step(mesh, positions, memory)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as pool:
        theirs = pool.submit(resolve, mesh, positions, positions, np.ones(72))
        saved = pool.submit(copy.copy, memory).result(60)
        assert (theirs.result(60).positions == positions).all()
    assert len(saved) == len(memory) > 0
    expected = next_step(mesh, positions, memory)
    assert (next_step(reloaded(mesh), positions, saved) == expected).all()
    assert (next_step(mesh, positions, reloaded(response.Memory())) != expected).any()
