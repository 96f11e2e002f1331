"""Scenes: their bodies, their queries and their steps."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from exact_ccd import Body, Mesh, Scene, response
from exact_ccd.scene import Impact, PairKind, Settings

FLOOR, FACE = [[0, 0, 0], [4, 0, 0], [0, 4, 0]], [[0, 1, 2]]
GROUND = Body.half_space([0, 0, 0], [0, 0, 1])
UPRIGHT = [0, 0, 0, 1]
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])


@pytest.fixture(params=[np.float32, np.float64])
def scene(request):
    return Scene(request.param)


def drop(scene, end=(1, 1, -3), **settings):
    """A particle falls on a triangle, and with no radius meets it at t = 0.25."""
    floor = scene.insert(Body.fixed(FLOOR, FACE))
    bead = scene.insert(Body.deformable([[1, 1, 1]], **settings))
    scene.set_target(bead, [end])
    return floor, bead


def test_each_query_names_the_bodies_and_their_own_indices(scene):
    floor, bead = drop(scene, radius=0.5)
    first = scene.first_impact()
    assert (first.kind, first.vertices, first.triangle) == (0, (0, 0, 1, 2), 0)
    assert (first.bodies, first.time) == ((bead, floor), 0.125)
    assert first.contact.points.tolist() == [[1, 1, 0.5], [1, 1, 0]]
    assert not scene.is_clear() and not scene.is_tangled()
    found = (
        scene.impacts(),
        scene.impact_contacts(),
        scene.contacts(0),
        scene.close_pairs(0.5),
    )
    for pairs in found:
        assert pairs.vertices.tolist() == [[0, 0, 1, 2]] and pairs.triangle[0] == 0
        assert (pairs.bodies == bead).tolist() == [[True, False]]
        assert scene.body(pairs.bodies[0, 1]) == floor
    impacts, with_contacts, contacts, _ = found
    assert impacts.time[0] == with_contacts.time[0] == 0.125
    for name, value in vars(first.contact).items():
        assert (with_contacts[name][0] == value).all()
    assert contacts.features.tolist() == [[[0, -1, -1], [0, 1, 2]]]
    assert contacts.weights.tolist() == [[1, -0.5, -0.25, -0.25]]
    assert (contacts.distance[0], contacts.gap[0], contacts.normal[0, 2]) == (1, 0.5, 1)
    assert len(scene.close_pairs(0.25)) == len(scene.close_pairs_at_targets(2)) == 0
    assert len(scene.close_pairs_at_targets(2.5)) == 1
    scene.keep_candidates(1, 1e-6)
    assert scene.impacts().time[0] == 0.125 and scene.candidate_builds() == 1
    scene.drop_candidates()
    scene.set_result_limit(0)
    with pytest.raises(ValueError, match="limit of 0"):
        scene.impacts()


def test_a_scene_finds_the_impacts_of_the_same_mesh(scene, sheets):
    triangles, *frames = sheets(8)
    start, end = (frame.astype(scene.dtype) for frame in frames)
    for half in slice(64), slice(64, None):
        body = scene.insert(Body.deformable(start[half], triangles[:98]))
        scene.set_target(body, np.asfortranarray(end[half]))
    expected = Mesh(128, triangles).impacts(start, end).time
    assert sorted(scene.impacts().time) == sorted(expected) and len(expected) > 100


def test_a_half_space_meets_vertices(scene):
    ground, bead = scene.insert(GROUND), scene.insert(Body.deformable([[9, 9, 1]]))
    scene.set_target(bead, [[9, 9, -1]])
    first = scene.first_impact()
    assert (first.kind, first.bodies, first.time) == (
        PairKind.VERTEX_PLANE,
        (bead, ground),
        0.5,
    )


def test_a_step_is_taken_as_it_is_or_drawn_back(scene):
    floor, bead = drop(scene)
    whole, safe, local = (copy.deepcopy(scene) for _ in range(3))
    whole.advance()
    assert whole.positions(bead).tolist() == [[1, 1, -3]]
    step = safe.safe_step(step_fraction=0.5)
    assert step.impact == Impact(0, (0, 0, 1, 2), 0, (bead, floor), 0.25)
    assert (step.time, step.starts_in_contact) == (0.125, False)
    shares = local.local_step(step_fraction=0.5).shares
    assert list(shares) == [bead] and shares[bead].tolist() == [0.125]
    for drawn_back in safe, local:
        drawn_back.advance()
        assert drawn_back.positions(bead).tolist() == [[1, 1, 0.5]]
    assert scene.positions(bead).tolist() == [[1, 1, 1]]
    assert scene.positions(bead).dtype == scene.dtype


def test_what_rests_at_its_gap_moves_only_if_it_may_approach(scene):
    drop(scene, radius=1)
    assert copy.copy(scene).safe_step().starts_in_contact
    assert len(copy.copy(scene).local_step().in_contact) == 1
    assert scene.safe_step(approach=0.5).time == 0.1


def test_a_response_reports_its_impulses(scene):
    floor, bead = drop(scene, radius=0.125, inverse_mass=0.5)
    report = scene.resolve()
    height = scene.positions(bead)[0, 2]
    assert height == pytest.approx(0.125, abs=0.01) and len(report.let_go) == 0
    received = report.impulses.weights[:, 0] @ report.impulses.impulse
    assert 0.5 * received[2] == pytest.approx(height + 3, abs=1e-5)
    assert (report.impulses.bodies == [bead, floor]).all() and report.stats.work > 0
    assert pickle.loads(pickle.dumps(report)).stats == report.stats


@pytest.mark.parametrize("budget", [{}, {"max_work": 1}, {"max_sweeps": 1}])
def test_a_budget_holds_a_violent_step_back(sheets, budget):
    (triangles, start, end), scene = sheets(12), Scene()
    end += np.random.default_rng(1).uniform(-1, 1, end.shape)
    cloth = scene.insert(Body.deformable(start, triangles))
    scene.set_target(cloth, end)
    assert (scene.resolve(**budget).stats.held_back > 0) == bool(budget)
    assert Mesh(len(start), triangles).is_clear(start, scene.positions(cloth))


def test_a_pinch_is_let_go_and_the_floor_wins(scene):
    floor, bead = drop(scene, end=(1, 1, 1))
    press = scene.insert(Body.scripted(np.add(FLOOR, [0, 0, 2]), FACE))
    scene.set_target(press, np.add(FLOOR, [0, 0, -1]))
    let_go = scene.resolve().let_go
    assert let_go.bodies.tolist() == [[bead.index, press.index]]
    assert scene.positions(bead)[0, 2] > 0 and scene.positions(press)[0, 2] == -1
    assert not (let_go.bodies == floor).any()


def test_a_tangled_start_is_reported_and_pushed_apart(scene):
    floor = scene.insert(Body.fixed(FLOOR, FACE))
    tent = np.array([[1, 1, -0.125], [2, 1, 1], [1, 2, 1]])
    cloth = scene.insert(Body.deformable(tent, FACE))
    found = scene.intersections()
    assert (found.bodies == [floor, cloth]).all() and found.triangles.tolist() == [
        [0, 0]
    ]
    assert len(scene.contacts(0.25, skip_let_go=True)) < len(scene.contacts(0.25))
    report = scene.resolve()
    assert report.tangles.tobytes() == found.tobytes() and len(report.let_go) > 0
    pushed = np.zeros((3, 3))
    pushed[report.pushes.vertex] = report.pushes.displacement
    assert (report.pushes.body == cloth).all() and pushed[0, 2] > 0
    assert scene.positions(cloth) - tent == pytest.approx(pushed, abs=1e-6)
    for _ in range(10):
        scene.resolve()
    assert not scene.is_tangled()


def test_a_rigid_body_is_swept_along_its_arc(scene):
    scene.insert(GROUND)
    points, pose = [[1, 0, 0], [2, 0, 0]], ([0, 0, 0.75], UPRIGHT)
    rod = scene.insert(Body.rigid(points, edges=[[0, 1]], pose=pose, pivot=[1, 0, 0]))
    # It is level before and after this half turn.
    scene.set_target_pose(rod, [0, 0, 0.75], [0, 1, 0, 0])
    time = scene.first_impact().time
    assert scene.world_positions(rod, time)[1, 2] == pytest.approx(0, abs=1e-9)
    assert scene.world_positions(rod, 1).tolist() == [[0, 0, 0.75], [-1, 0, 0.75]]
    scene.teleport_pose(rod, [5, 0, 2], [0, 0, 1, 0])
    assert [part.tolist() for part in scene.pose(rod)] == [[5, 0, 2], [0, 0, 1, 0]]
    assert scene.is_clear() and scene.positions(rod).tolist() == points


@pytest.mark.parametrize("inertia", [0, 1])
def test_impulses_stop_a_rigid_body_and_turn_it_if_they_can(scene, inertia):
    scene.insert(GROUND)
    settings = {"inverse_mass": 1, "inverse_inertia": inertia * np.eye(3)}
    box = scene.insert(
        Body.rigid([[1, 0, 0]], pose=([0, 0, 0.25], UPRIGHT), **settings)
    )
    scene.set_target_pose(box, [0, 0, -0.25], UPRIGHT)
    scene.resolve()
    assert scene.world_positions(box)[0, 2] > 0
    assert (scene.pose(box)[1][1] != 0) == bool(inertia)


def landing(cores_only=False, **settings):
    scene = Scene()
    _, bead = drop(scene, (2, 1, -3), **settings)
    scene.resolve(cores_only=cores_only)
    return scene.positions(bead)[0]


def test_settings_change_where_a_particle_lands():
    assert landing(radii=[0.5]) == pytest.approx([2, 1, 0.5], abs=0.01)
    assert landing(radius=0.5, friction=9)[0] < 1.5
    assert landing(radius=0.5, friction_per_vertex=[9])[0] < 1.5
    assert landing(True, radius=0.5)[2] < 0.25 < landing(True, radius=0.5, core=0.25)[2]
    assert landing(True, radius=0.25, skin=0.25)[2] == pytest.approx(0.5, abs=0.05)
    for passing in (
        {"inverse_masses": [0]},
        {"groups": (1, 0)},
        {"obstacle_collision": False},
    ):
        assert landing(**passing)[2] == -3


def test_self_collision_rest_and_stretch_are_those_of_the_body(fall):
    def is_clear(points, end, **settings):
        scene = Scene()
        scene.set_target(scene.insert(Body.deformable(points, **settings)), end)
        return scene.is_clear()

    _, start, end = fall
    assert not is_clear(start, end, triangles=[[1, 2, 3]])
    assert is_clear(start, end, triangles=[[1, 2, 3]], self_collision=False)
    rope, thick = (
        np.outer(range(3), [1, 0, 0]),
        {"edges": [[0, 1], [1, 2]], "radius": 1},
    )
    assert is_clear(rope, rope, **thick) and not is_clear(
        rope, rope, rest=9 * rope, **thick
    )

    def length(**settings):
        scene, ends = Scene(), np.array([[1, 1, 1], [-3, 1, 1]])
        scene.insert(Body.fixed(FLOOR, FACE))
        rope = scene.insert(Body.deformable(ends, edges=[[0, 1]], **settings))
        scene.set_filter(lambda pair: pair.kind == PairKind.VERTEX_FACE)
        scene.set_target(rope, ends - [0, 0, 10])
        scene.resolve()
        return np.linalg.norm(np.diff(scene.positions(rope), axis=0))

    assert length() > 8 and length(max_stretch=1.1) < 4 * 1.1 * 4 / 3


def test_bodies_change_and_come_and_go(scene):
    floor, bead = drop(scene)
    scene.set_groups(floor, (1, 0))
    assert scene.is_clear()
    scene.replace(
        floor, pickle.loads(pickle.dumps(Body.fixed(FLOOR, FACE, radius=0.5)))
    )
    assert scene.first_impact().time == 0.125
    scene.set_inverse_masses(bead, [0])
    assert len(scene.resolve().let_go) == 1
    scene.teleport(bead, [[1, 1, 7]])
    assert scene.positions(bead)[0, 2] == 7 and scene.bodies() == [floor, bead]
    scene.remove(floor)
    with pytest.raises(ValueError, match="no body with the index 0"):
        scene.body(floor.index)
    ground = scene.insert(GROUND)
    assert ground.index == floor.index and ground != floor and floor not in scene
    for stale in floor, Scene().insert(GROUND):
        with pytest.raises(ValueError, match="body 0"):
            scene.positions(stale)


def test_probes_see_the_bodies_where_they_are(scene):
    floor, bead = drop(scene, radius=0.25, groups=(2, ~0))
    rock = scene.insert(Body.fixed(CORNERS + 8, tetrahedra=[[0, 1, 2, 3]], solid=True))
    assert scene.triangles(rock).shape == (4, 3)
    share, hit = scene.cast_ray([1, 1, 2], [1, 1, -2])
    assert (share, hit.body, hit.triangle, hit.vertices) == (0.1875, bead, None, (0,))
    share, hit = scene.cast_ball([1, 1, 2], [1, 1, -2], 1, groups=(1, ~2 & 1))
    assert (share, hit.body, hit.triangle, hit.vertices) == (0.25, floor, 0, (0, 1, 2))
    assert hit.weights.tolist() == [0.5, 0.25, 0.25] and hit.normal.tolist() == [
        0,
        0,
        1,
    ]
    distance, nearest = scene.nearest_point([1, 1, 2])
    assert (distance, nearest.position.tolist()) == (0.75, [1, 1, 1.25])
    assert (
        scene.nearest_point([1, 1, 2], 0.5)
        is scene.cast_ray([9, 0, 1], [9, 0, 0])
        is None
    )
    assert scene.solid_at([8.125] * 3) == rock and scene.solid_at([9] * 3) is None

    starts = np.array([[1, 1, 2], [2, 1, 2], [8.125] * 3])
    casts = scene.casts(
        starts, starts * [1, 1, 1.0] - [[0, 0, 4], [0, 0, 4], [0, 0, 0]]
    )
    assert casts.share.tolist() == [0.1875, 0.5, np.inf]
    assert casts.body.tolist() == [bead.index, floor.index, -1]
    assert scene.nearest_points(starts, 1).distance[[0, 2]].tolist() == [0.75, 0.125]
    assert scene.solids_at(starts).tolist() == [-1, -1, rock.index]
    starts[1, 2] = np.nan
    with pytest.raises(ValueError, match=r"ends\[1, 2\] is nan"):
        scene.casts(np.zeros((3, 3)), starts)


def test_an_exception_in_a_filter_reaches_the_caller_and_changes_nothing(sheets):
    (triangles, start, end), scene = sheets(24), Scene()
    cloth = scene.insert(Body.deformable(start, triangles))
    scene.set_target(cloth, end)
    expected = scene.first_impact()
    for keeps, error in (
        (lambda _: 1 / 0, ZeroDivisionError),
        (lambda _: scene.bodies(), RuntimeError),
    ):
        scene.set_filter(keeps)
        with pytest.raises(error):
            scene.resolve()
    scene.set_filter(lambda pair: pair.bodies != (cloth, cloth))
    twin = copy.copy(scene)
    scene.set_filter(None)
    assert twin.is_clear() and scene.first_impact() == expected
    assert (scene.positions(cloth) == start).all()


def test_a_filter_that_refers_to_its_scene_does_not_keep_it_alive():
    scene = Scene()
    scene.set_filter(lambda pair, own=scene: own.dtype)
    watch = weakref.ref(scene)
    del scene
    gc.collect()
    assert watch() is None


def test_threads_that_share_a_scene_get_its_answer(sheets):
    (triangles, start, end), scene = sheets(16), Scene()
    scene.set_target(scene.insert(Body.deformable(start, triangles)), end)
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: scene.impacts().tobytes(), range(8)))
    assert found == {scene.impacts().tobytes()}


def test_a_memory_can_be_saved_and_put_back():
    scene = Scene()
    _, bead = drop(scene, (1, 1, 0.99), radius=1)
    scene.resolve()
    saved = scene.memory()
    scene.set_memory(response.Memory())
    assert (len(saved), len(scene.memory())) == (1, 0) and bead in scene
    scene.set_memory(pickle.loads(pickle.dumps(saved)))
    assert len(scene.memory()) == 1


def test_a_body_keeps_its_own_arrays_and_serves_both_precisions():
    points, radii = np.array([[0.0, 0, 1]]), np.array([0.5])
    body = Body.deformable(points, radii=radii)
    points[:], radii[:] = 9, 9
    for dtype in np.float32, np.float64:
        scene = Scene(dtype)
        scene.insert(body)
        assert scene.nearest_point([0, 0, 0])[0] == 0.5
    assert Scene().insert(pickle.loads(pickle.dumps(body))).index == 0


@pytest.mark.parametrize("name", Settings.__annotations__)
def test_help_describes_each_setting(name):
    assert (
        f"{name}:" in Body.__doc__
        or f"{name}, or" in Body.__doc__
        or f"or {name}" in Body.__doc__
    )


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (lambda: Body(), TypeError, "Body.fixed"),
        (lambda: FLOOR, TypeError, "Body, not list"),
        (lambda: Body.fixed(FLOOR, [[0, 1, 3]]), ValueError, r"triangles\[0, 2\] is 3"),
        (lambda: Body.fixed([[0, np.nan, 0]]), ValueError, "point 0"),
        (lambda: Body.fixed([[0, 0.1, 0]]), ValueError, r"points\[0, 1\] .* float32"),
        (lambda: Body.fixed([[0, 1e300, 0]]), ValueError, "float32 cannot hold"),
        (lambda: Body.rigid(FLOOR, pivot=[0.1, 0, 0]), ValueError, r"pivot\[0\]"),
        (lambda: Body.rigid(FLOOR, pose=[0, 0, 0]), TypeError, "centre and a rotation"),
        (lambda: Body.fixed(FLOOR, radios=1), TypeError, "no setting 'radios'"),
        (lambda: Body.fixed(FLOOR, radius=1, radii=[1] * 3), TypeError, "not both"),
        (lambda: Body.fixed(FLOOR, radius=-1), ValueError, "radius"),
        (lambda: Body.fixed(FLOOR, radii=[1]), ValueError, "radii"),
        (lambda: Body.fixed(FLOOR, FACE, solid=True), ValueError, "edge"),
        (lambda: Body.fixed(FLOOR, pivot=[0, 0, 0]), ValueError, "rigid"),
        (lambda: Body.half_space([0, 0, 0], [0, 0, 0]), ValueError, "normal"),
    ],
)
def test_a_bad_body_is_refused_by_its_cause(body, error, words):
    scene = Scene(np.float32)
    with pytest.raises(error, match=words):
        scene.insert(body())
    assert scene.bodies() == []


def test_a_bad_call_is_refused_by_its_cause():
    scene = Scene(np.float32)
    floor, bead = drop(scene)
    for call, error, words in [
        (lambda: Scene(np.float16), ValueError, "dtype is float16"),
        (lambda: scene.set_target(floor, FLOOR), ValueError, "fixed"),
        (lambda: scene.set_target(bead, FLOOR), ValueError, "target"),
        (lambda: scene.set_target(bead, [[0, 0, np.inf]]), ValueError, "point 0"),
        (lambda: scene.set_target(bead, [[0, 0, 0.1]]), ValueError, "float32"),
        (lambda: scene.set_target(1, [[0, 0, 0]]), TypeError, "BodyHandle"),
        (lambda: scene.replace(None, GROUND), TypeError, "BodyHandle"),
        (lambda: scene.pose(bead), ValueError, "not rigid"),
        (lambda: scene.contacts(-1), ValueError, "margin"),
        (lambda: scene.resolve(max_work=-1), ValueError, "max_work"),
        (lambda: scene.set_filter(1), TypeError, "function"),
        (lambda: pickle.dumps(scene), TypeError, "send its Body"),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert scene.first_impact().time == 0.25
