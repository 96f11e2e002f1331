"""`exact_ccd.ipc`, against the real ipctk."""

import gc
import subprocess
import sys
from itertools import product

import ipctk
import newton
import numpy as np
import pytest
from exact_ccd import Mesh, ipc, planar
from overhead import SCENES, read_scene

ipctk.set_logger_level(ipctk.off)
step_size = ipc.compute_collision_free_stepsize
on_both_step_sizes = pytest.mark.parametrize(
    "step_size", [step_size, ipc.compute_newton_stepsize], ids=["half", "newton"]
)
NO_EDGES, NO_FACES = np.zeros((0, 2), int), np.zeros((0, 3), int)


def mesh_of(positions, edges=NO_EDGES, faces=NO_FACES):
    edges = np.vstack([edges, ipctk.edges(faces)]) if len(faces) else edges
    return ipctk.CollisionMesh(np.array(positions, float), edges, faces)


def assert_is_accepted(mesh, start, end, distance=0.0):
    """The step collides, and both libraries find our share of it clear."""
    size = step_size(mesh, start, end, distance)
    assert 0 < size < 1
    for library in ipc, ipctk:
        # ipctk's default takes seconds to find a flat impact at a distance.
        assert not library.is_step_collision_free(
            mesh, start, end, distance, None, ipctk.AdditiveCCD()
        )
        assert library.is_step_collision_free(
            mesh, start, start + size * (end - start), distance
        )
    return size


def test_the_package_does_not_import_ipctk():
    program = "import sys, exact_ccd.ipc; sys.exit('ipctk' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("scene", [newton.cloth(4), newton.ropes(12)], ids=["3D", "2D"])
def test_ipctk_accepts_our_share_of_random_steps(scene, scale):
    random, start = np.random.default_rng(0), scale * scene.mesh.rest_positions
    for _ in range(10):
        assert_is_accepted(
            scene.mesh, start, start + random.normal(0, 0.2 * scale, start.shape)
        )


@pytest.mark.parametrize("name", SCENES[:2])
def test_ipctk_accepts_our_step_of_a_public_scene(data, name):
    start, end, triangles = read_scene(data / "scenes" / name)
    start, end = start.astype(float), end.astype(float)
    mesh = mesh_of(start, faces=triangles.astype(np.int32))
    size = step_size(mesh, start, end)
    assert size > 0 and ipctk.is_step_collision_free(
        mesh, start, start + size * (end - start)
    )
    assert ipc.has_intersections(mesh, start) == ipctk.has_intersections(mesh, start)


@pytest.mark.parametrize(
    ("others", "edges", "faces"),
    [
        ([[0, 0]], NO_EDGES, NO_FACES),
        ([[0, -1], [0, 1]], [[1, 2]], NO_FACES),
        ([[0, -1], [0, 1], [-9, 0]], NO_EDGES, [[1, 2, 3]]),
        ([[0, 0, 0]], NO_EDGES, NO_FACES),
        ([[0, -1, 0], [0, 1, 0]], [[1, 2]], NO_FACES),
        ([[0, -1, -1], [0, 1, -1], [0, 0, 1]], NO_EDGES, [[1, 2, 3]]),
    ],
)
def test_a_particle_meets_each_kind_of_element_at_min_distance(others, edges, faces):
    start = np.array([np.eye(len(others[0]))[0], *others])
    end = start.copy()
    end[0, 0] = -3
    mesh = mesh_of(start, np.array(edges), np.array(faces))
    assert assert_is_accepted(mesh, start, end, 0.5) == 0.0625
    assert step_size(mesh, start, end, 0.5, step_fraction=0.8) == 0.1
    assert step_size(mesh, start, end, min_distance=1) == 0
    assert (
        step_size(mesh, start, start + 1, 0.5, ipctk.LBVH(), ipctk.AdditiveCCD()) == 1
    )


@pytest.mark.parametrize(
    ("height", "step_size"),
    [
        *product(
            [1e-3, 1e-12, 1e-100, 1e-300], [step_size, ipc.compute_newton_stepsize]
        ),
        (2e-323, step_size),
    ],
)
def test_the_step_is_above_zero_and_clear_from_any_clear_start(fall, height, step_size):
    _, start, end = fall
    start[0, 2], end[0, 2] = height, -1
    mesh = mesh_of(start, faces=np.array([[1, 2, 3]]))
    size = step_size(mesh, start, end)
    assert size > 0 and (start + size * (end - start))[0, 2] > 0


def test_the_step_stays_clear_when_one_rounding_is_all_the_room(fall):
    _, start, end = fall
    start, end = start + 1, end + 1
    mesh = mesh_of(start, faces=np.array([[1, 2, 3]]))
    for _ in range(80):
        size = step_size(mesh, start, end)
        start = start + size * (end - start)
        assert size > 0 and start[0, 2] > 1
    assert start[0, 2] == np.nextafter(1, 2)


def over_floor(height, floor, dtype=float):
    corners = [[0, 0, floor], [4, 0, floor], [0, 4, floor]]
    return np.array([[1, 1, height], *corners], dtype)


FLOOR_MESH = mesh_of(over_floor(1, 0), faces=np.array([[1, 2, 3]]))


@on_both_step_sizes
@pytest.mark.parametrize(
    ("above", "to", "floor"),
    [(1, 1e-17, 0), (1.1, np.nextafter(0.1, 1), 0.1), (3, 0.1 + 0.2, 0.3)],
)
def test_a_clear_step_is_cut_if_the_expression_misses_its_end(
    above, to, floor, step_size
):
    start, end = over_floor(above, floor), over_floor(to, floor)
    assert ipc.is_step_collision_free(FLOOR_MESH, start, end)
    size = step_size(FLOOR_MESH, start, end)
    assert size > 0.4 and (start + size * (end - start))[0, 2] > floor


@on_both_step_sizes
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_steps_from_very_near_are_clear_in_the_arrays_own_arithmetic(dtype, step_size):
    random = np.random.default_rng(0)
    for _ in range(1000):
        floor = dtype(random.uniform(0.5, 0.9))
        height = floor + np.spacing(floor) * random.integers(1, 4)
        start = over_floor(height, floor, dtype)
        end = over_floor(floor - random.uniform(0.1, 3), floor, dtype)
        size = step_size(FLOOR_MESH, start, end)
        assert size > 0 and (start + size * (end - start))[0, 2] > floor


@on_both_step_sizes
def test_a_tilted_plane_is_exactly_its_equation(step_size):
    random, mesh = np.random.default_rng(0), mesh_of([[0, 0, 0]])
    for _ in range(200):
        normal = random.integers(1, 5, 3) * random.choice([-1.0, 1.0])
        point = random.choice([-5.0, -3, -2, 1, 4], (1, 3))
        mesh.planes = [ipctk.Hyperplane(normal, point[0])]
        start, just_before = point + normal, np.nextafter(point, point + normal)
        assert not ipc.is_step_collision_free(mesh, start, point)
        assert ipc.is_step_collision_free(mesh, start, just_before)
        assert 0.4 < step_size(mesh, start, point) < 1


@pytest.mark.parametrize("distance", [0, 0.01])
@pytest.mark.parametrize("points", [[1, 2, 3], [[0, 1], [2, 3]]], ids=["face", "edge"])
def test_the_barrier_stays_finite_however_long_a_newton_step_presses(points, distance):
    random, is_face = np.random.default_rng(0), np.ndim(points) == 1
    flat = over_floor(1, 0) if is_face else [[0, 1, 1], [3, 2, 1], [1, 0, 0], [2, 4, 0]]
    barrier = ipctk.BarrierPotential(1e-3, 1.0)
    for _ in range(10):
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        x, push = flat @ turn, np.outer(np.array(flat)[:, 2], -2 * turn[2])
        mesh = mesh_of(x, faces=np.array([points])) if is_face else mesh_of(x, points)
        for _ in range(30):
            end = x + push
            size = ipc.compute_newton_stepsize(mesh, x, end, distance)
            x, before = x + size * (end - x), x
            assert size > 0 and ipc.is_step_collision_free(mesh, before, x, distance)
            collisions = ipctk.NormalCollisions()
            collisions.build(mesh, x, 1e-3, distance)
            assert np.isfinite(barrier(collisions, mesh, x))
        assert len(collisions) > 0 and size < 1e-12
        assert np.isfinite(barrier.gradient(collisions, mesh, x)).all()
        assert ipc.compute_newton_stepsize(mesh, x, x - push, distance) == 1


def test_a_newton_step_is_zero_only_within_min_distance():
    start, end = over_floor(1, 0), over_floor(2, 0)
    assert ipc.compute_newton_stepsize(FLOOR_MESH, start, end, 1) == 0
    assert ipc.compute_newton_stepsize(FLOOR_MESH, start, end, np.nextafter(1, 0)) == 1
    start[1, 1] = np.inf
    with pytest.raises(ValueError, match="start point 1"):
        ipc.compute_newton_stepsize(FLOOR_MESH, start, end)


@pytest.mark.parametrize("side", [1, -1])
def test_planes_stop_vertices_from_either_side_whatever_can_collide_says(side):
    start, down = (
        np.array([[0, 0, 2 + side], [5, 0, 2 + 2 * side]], float),
        [0, 0, -4 * side],
    )
    mesh = mesh_of(start, np.array([[0, 1]]))
    assert step_size(mesh, start, start + down) == 1
    mesh.planes = [
        ipctk.Hyperplane([1, 0, 0], [-9, 0, 0]),
        ipctk.Hyperplane([0, 0, 1], [0, 0, 2]),
    ]
    mesh.can_collide = ~ipctk.CollisionFilter()
    assert assert_is_accepted(mesh, start, start + down) == 0.125
    assert assert_is_accepted(mesh, start, start + down, 0.5) == 0.0625
    assert step_size(mesh, start, start - down) == 1
    straddling = start * [1, 1, 0] + [[0, 0, 1], [0, 0, 3]]
    assert ipc.has_intersections(mesh, straddling) == ipctk.has_intersections(
        mesh, straddling
    )


def test_a_plane_is_a_line_in_2d_and_its_normal_may_have_any_length():
    start = np.array([[0.0, 2]])
    mesh = mesh_of(start)
    mesh.planes = [ipctk.Hyperplane([0, 3, 0], [0, 1, 0])]
    assert step_size(mesh, start, start - [0, 4]) == 0.125


@pytest.mark.parametrize("dimension", [2, 3])
def test_can_collide_counts_the_pairs_that_ipctk_does(dimension):
    random, answers = np.random.default_rng(dimension), set()
    elements = np.arange(4 * dimension).reshape(4, dimension)
    plain = (planar.Mesh if dimension == 2 else Mesh)(elements.size, elements)
    for _ in range(60):
        start, end = random.normal(size=(2, elements.size, dimension))
        mesh = (
            mesh_of(start, elements)
            if dimension == 2
            else mesh_of(start, faces=elements)
        )
        allowed = {
            tuple(sorted(random.choice(elements.size, 2, False))): True
            for _ in range(2)
        }
        mesh.can_collide = ipctk.make_sparse_filter(allowed, False)
        is_free, is_tangled = (
            ipc.is_step_collision_free(mesh, start, end),
            ipc.has_intersections(mesh, start),
        )
        assert is_free == ipctk.is_step_collision_free(mesh, start, end)
        meetings = plain.intersections(start).vertices[:, :, :dimension]
        couples = {(min(c), max(c)) for sides in meetings for c in product(*sides)}
        assert is_tangled == bool(couples & allowed.keys())
        # ipctk asks about an edge and a face, which have fewer vertices than two faces.
        assert is_tangled >= ipctk.has_intersections(mesh, start)
        size, theirs = (
            step_size(mesh, start, end),
            ipctk.compute_collision_free_stepsize(mesh, start, end),
        )
        assert size == pytest.approx(1 if is_free else theirs / 2, abs=0.02)
        answers |= {("free", is_free), ("tangled", is_tangled)}
    assert len(answers) == 4


def test_can_collide_may_be_a_python_function_and_change(sheets):
    triangles, start, end = sheets(24)
    mesh = mesh_of(start, faces=triangles)
    size = step_size(mesh, start, end)
    mesh.can_collide = ipctk.CollisionFilter(lambda i, j: min(i, j) == 100)
    assert size < step_size(mesh, start, end) < 1
    mesh.can_collide = ipctk.CollisionFilter(lambda i, j: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        step_size(mesh, start, end)


def test_positions_are_those_of_the_collision_mesh(fall):
    _, start, end = fall
    start, end = (np.vstack([[1, 1, 0.5], frame]) for frame in (start, end))
    faces = np.array([[2, 3, 4]])
    mesh = ipctk.CollisionMesh(
        [False] + [True] * 4, [False] * 5, start, ipctk.edges(faces), faces
    )
    assert assert_is_accepted(mesh, mesh.vertices(start), mesh.vertices(end)) == 0.125
    with pytest.raises(ValueError, match=r"vertices_t0 has shape \(5, 3\)"):
        step_size(mesh, start, end)
    with pytest.raises(ValueError, match="min_distance is -1"):
        step_size(mesh, start[1:], end[1:], -1)


def test_a_twin_goes_with_its_mesh(fall):
    gc.collect()
    mesh, before = mesh_of(fall[1]), len(ipc._twins)
    ipc.has_intersections(mesh, fall[1])
    assert len(ipc._twins) == before + 1
    del mesh
    assert len(ipc._twins) == before


@pytest.mark.parametrize(
    "search", ["exact_ccd.ipc", "exact_ccd.ipc, Newton", "ipctk, default"]
)
@pytest.mark.parametrize("scene", [newton.cloth(4), newton.ropes(12)], ids=["3D", "2D"])
def test_a_newton_solver_runs_to_the_end_on_each_line_search(scene, search):
    solver = newton.Solver(scene, newton.LINE_SEARCHES[search])
    for _ in range(10):
        solver.advance()
        assert not ipctk.has_intersections(scene.mesh, solver.positions)
    assert solver.cut_steps > 0 and len(solver.collisions(solver.positions)) > 0
