"""Mesh queries, their options, and the response."""

import copy
import csv
import itertools
import pydoc

import numpy as np
import pytest
from exact_ccd import (
    Impact,
    Inversion,
    Kind,
    Mesh,
    Pair,
    planar,
    resolve,
    response,
    toi,
)
from overhead import SCENES, read_scene

THE_PAIR = Kind.VERTEX_FACE, (0, 1, 2, 3), 0


def rows(impacts):
    return list(zip(impacts.kind, map(tuple, impacts.vertices), impacts.time))


@pytest.mark.parametrize("name", SCENES)
def test_public_scenes_have_their_known_impacts(data, name):
    start, end, triangles = read_scene(data / "scenes" / name)
    with (data / "scenes" / name / "impacts.csv").open() as file:
        lines = list(csv.reader(file))[1:]
    known = [
        (int(kind == "ee"), tuple(map(int, v)), float(t)) for kind, *v, _, t in lines
    ]
    mesh = Mesh(len(start), triangles)
    assert rows(mesh.impacts(start, end)) == sorted(known)
    assert mesh.first_impact(start, end).time == min(t for *_, t in known)


def test_impacts_are_a_record_array_of_what_the_pair_queries_find(sheets):
    triangles, start, end = sheets(3)
    mesh = Mesh(18, triangles)
    pairs = [(Kind.VERTEX_FACE, (v, *sorted(f))) for v in range(18) for f in triangles]
    pairs += [
        (Kind.EDGE_EDGE, (*a, *b)) for a, b in itertools.combinations(mesh.edges, 2)
    ]
    times = [
        (k, v, toi.until(k, start[[*v]], end[[*v]], 0.01))
        for k, v in pairs
        if len({*v}) == 4
    ]
    impacts = mesh.impacts(start, end, gap=0.01)
    assert isinstance(impacts, np.ndarray) and len(impacts) > 10
    assert rows(impacts) == sorted(row for row in times if row[2] is not None)
    of_faces = impacts[impacts.triangle >= 0]
    assert (np.sort(triangles[of_faces.triangle]) == of_faces["vertices"][:, 1:]).all()


def test_options_and_settings_change_the_first_impact(fall):
    mesh, start, end = fall
    first = mesh.first_impact(start, end)
    assert first == Impact(*THE_PAIR, 0.25) and not mesh.is_clear(start, end)
    assert first.contact(start, end).points.tolist() == [[1, 1, 0]] * 2
    assert mesh.first_impact(start, end, gap=0.5).time == 0.125
    assert (
        mesh.first_impact(start, end, filter=lambda pair: pair != Pair(*THE_PAIR))
        is None
    )
    with pytest.raises(ValueError, match="parity"):
        mesh.first_impact(start, end, 0.5, detection="parity")

    mesh.set_radii([0.25, 0, 0, 0.5])
    twin = copy.deepcopy(mesh)
    mesh.set_obstacles(range(4))
    assert mesh.is_obstacle(3) and mesh.is_clear(start, end)
    assert twin.first_impact(start, end).time == 0.0625
    assert twin.without_unused_vertices().is_clear(start, end)
    twin.set_groups([[1, ~2]] + [[2, 2**32 - 1]] * 3)
    assert twin.is_clear(start, end)
    twin.set_groups([])
    twin.set_result_limit(0)
    with pytest.raises(ValueError, match="limit of 0"):
        twin.impacts(start, end)


def test_parity_counts_a_pair_by_its_bare_primitives_and_times_it_by_its_radii(fall):
    mesh, start, end = fall
    mesh.set_radii([0.5, 0, 0, 0])
    assert mesh.first_impact(start, end, detection="parity").time == 0.125
    end[0, 2] = 0.25
    assert mesh.is_clear(start, end, detection="parity")
    assert mesh.is_clear(end, end, detection="parity") and not mesh.is_clear(end, end)


def test_help_shows_the_names_of_types_and_not_their_definitions():
    page = pydoc.render_doc(Mesh)
    assert "ArrayLike" in page and "_SupportsArray" not in page


def test_kept_candidates_serve_later_queries(fall):
    mesh, start, end = fall
    mesh.keep_candidates(start, end, 1, 1e-9)
    assert mesh.close_pairs(start, 1).vertices.tolist() == [[0, 1, 2, 3]]
    mesh.drop_candidates()
    assert len(mesh.close_pairs(start + 9, 0.5)) == 0 and mesh.candidate_builds() == 1


def test_steps_stop_short(fall):
    mesh, start, end = fall
    step = mesh.safe_step(start, end, step_fraction=0.5)
    assert (step.time, step.positions[0, 2], step.impact.time) == (0.125, 0.5, 0.25)
    full = mesh.safe_step(start, start + 1)
    assert (
        full.time == 1 and full.impact is None and (full.positions == start + 1).all()
    )
    stuck = mesh.safe_step(start, end, 1)
    assert (stuck.time, stuck.positions, stuck.in_contact) == (0, None, Pair(*THE_PAIR))
    local = mesh.local_step(start, end, 1, approach=0.5)
    assert (local.shares[0], local.positions[0, 2]) == (0.1, 0.6)
    assert mesh.local_step(start, end, 1).in_contact.triangle.tolist() == [0]

    surface = mesh.without_unused_vertices()
    for query in surface.safe_step_of_solid, surface.local_step_of_solid:
        solid = query(start, end, [[0, 1, 2, 3]])
        assert (solid.time, solid.inversion, solid.impact) == (
            0.2,
            Inversion(0, 0.25),
            None,
        )
        assert query(start * [1, 1, 0], end, [[0, 1, 2, 3]]).flat.tolist() == [0]


def test_contacts_and_intersections_name_their_elements(fall):
    mesh, start, end = fall
    (contact,) = mesh.contacts(start, end, 0.1, gap=0.01)
    assert (contact.distance, contact.gap, contact.normal.tolist()) == (
        1,
        0.01,
        [0, 0, 1],
    )
    assert contact.weights == pytest.approx([1, -0.5, -0.25, -0.25])
    assert contact.features.tolist() == [[0, -1, -1], [1, 2, 3]]

    pierced, positions = Mesh(5, [[3, 2, 1]], edges=[[4, 0]]), [*start, end[0]]
    (meeting,) = pierced.intersections(positions)
    assert meeting.triangles.tolist() == [0, -1]
    assert meeting.vertices.tolist() == [[3, 2, 1], [0, 4, -1]]
    assert pierced.is_tangled(positions) and not mesh.is_tangled(start)


def test_a_rope_in_a_plane_can_be_thick_and_stops_short_of_itself():
    mesh = planar.Mesh(3, [[0, 1], [1, 2]])
    start, end = (np.float32([[-2, 0], [2, 0], [0, y]]) for y in (1, -3))
    assert mesh.first_impact(start, end) == Impact(
        Kind.VERTEX_EDGE, (2, 0, 1, 1), None, 0.25
    )
    positions = mesh.safe_step(start, end, step_fraction=0.5).positions
    assert positions.dtype == np.float32 and positions.tolist() == [
        [-2, 0],
        [2, 0],
        [0, 0.5],
    ]
    assert not mesh.is_clear(start, start, 2)
    mesh.set_neighbour_rule(start)
    assert mesh.is_clear(start, start, 2)
    with pytest.raises(TypeError, match="in space"):
        resolve(mesh, start, end, [1, 1, 1])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_response_is_clear_in_the_callers_precision(sheets, dtype):
    triangles, *frames = sheets(6)
    start, end = (frame.astype(dtype) for frame in frames)
    mesh, masses = Mesh(72, triangles), np.repeat([0, 1 / 0.3], 36)
    step = resolve(mesh, start, end, masses, thickness=0.01, friction=0.3)
    assert step.positions.dtype == dtype and mesh.is_clear(start, step.positions)
    assert (step.positions[:36] == end[:36]).all() and step.stats.sweeps > 0
    assert step.impulses.impulse.shape == (len(step.impulses), 3) != (0, 3)


def test_options_change_the_response(fall):
    mesh, start, end = fall
    end[0, 0] = 2

    def particle(**options):
        return resolve(mesh, start, end, [1, 0, 0, 0], **options).positions[0]

    assert particle(thickness=0.125) == pytest.approx([2, 1, 0.125], abs=0.01)
    assert particle(thickness=0.125, friction=9)[0] < 1.5
    assert particle(thickness=0.125, friction=[9, 9, 9, 9])[0] < 1.5
    assert (particle(filter=lambda pair: False) == end[0]).all()
    assert (particle(max_sweeps=0) == start[0]).all()
    step = resolve(mesh, start, end, [1, 0, 0, 0])
    received = step.impulses.weights[:, 0] @ step.impulses.impulse
    assert end[0] + received == pytest.approx(step.positions[0])


@pytest.mark.parametrize("budget", [{}, {"max_work": 1}, {"max_sweeps": 1}])
def test_a_budget_holds_a_violent_step_back(sheets, budget):
    triangles, start, end = sheets(12)
    mesh = Mesh(len(start), triangles)
    end += np.random.default_rng(1).uniform(-1, 1, end.shape)
    step = resolve(mesh, start, end, np.ones(len(start)), **budget)
    assert mesh.is_clear(start, step.positions) and step.stats.work > 0
    assert (step.stats.held_back > 0) == bool(budget)


def test_a_stretch_limit_pulls_the_rest_of_a_rope_along(fall):
    # One end of a rope lands on the triangle, and the other falls past it.
    start = np.vstack([fall[1], [-3, 1, 1]])
    mesh, masses = Mesh(5, [[1, 2, 3]], [[0, 4]]), np.array([1, 0, 0, 0, 1])
    end = start - np.outer(masses, [0, 0, 10])

    def length(**options):
        options["filter"] = lambda pair: pair.kind == Kind.VERTEX_FACE
        ends = resolve(mesh, start, end, masses, **options).positions[[0, 4]]
        return np.linalg.norm(ends[0] - ends[1])

    with pytest.raises(ValueError, match="rest"):
        length(max_stretch=1.1)
    mesh.set_rest(start)
    assert length() > 8 and length(max_stretch=1.1) < 4 * 1.1 * 4 / 3


def test_memory_holds_resting_contacts(fall):
    mesh, start, end = fall
    start[0, 2], end[0, 2], memory = 0.125, 0.1, response.Memory()
    resolve(mesh, start, end, [1, 0, 0, 0], thickness=0.125, memory=memory)
    saved = copy.deepcopy(memory)
    memory.renumber([-1, 0, 1, 2])
    assert (len(saved), len(memory)) == (1, 0)


def test_a_response_that_fails_tells_why(fall):
    mesh, start, end = fall
    with pytest.raises(response.Unresolved, match="vertex 0 and face") as caught:
        resolve(mesh, start, end, [0, 0, 0, 0])
    assert caught.value.pairs.vertices.tolist() == [[0, 1, 2, 3]]
    with pytest.raises(ValueError, match="inverse mass of vertex 1"):
        resolve(mesh, start, end, [1, -1, 0, 0])
    start[0, 2] = 0
    with pytest.raises(response.TangledStart) as caught:
        resolve(mesh, start, end, [1, 0, 0, 0])
    assert caught.value.intersections.triangles.tolist() == [[0, -1]]
    with pytest.raises(response.StartInContact):
        resolve(mesh, start, end, [1, 0, 0, 0], check_start=False)
