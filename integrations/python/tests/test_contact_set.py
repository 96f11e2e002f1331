"""The contact set, and the cloth solver that uses it."""

import copy

import cloth
import numpy as np
import pytest
from exact_ccd import Body, ContactSet, Mesh, Scene


def bead_over_ground(dtype=np.float64, **settings):
    """The bead is row 1 of an array whose row 0 belongs to no body."""
    scene, contacts = Scene(dtype), ContactSet()
    ground = scene.insert(Body.half_space([0, 0, 0], [0, 0, 1]))
    bead = scene.insert(Body.deformable([[0, 0, 1]], radius=0.5, **settings))
    contacts.place(bead, 1)
    return scene, contacts, ground, np.array([[7, 7, 7], [0, 0, 1]], dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", ["C", "F", "columns"])
def test_positions_are_changed_in_place_in_any_layout(dtype, layout):
    scene, contacts, _, before = bead_over_ground(dtype, friction=0.5)
    records = np.full((2, 5), 3, dtype)
    x = records[:, 1:4] if layout == "columns" else np.empty((2, 3), dtype, layout)
    x[:] = [[7, 7, 7], [1, 0, -0.5]]
    contacts.set_targets(scene, x)
    contacts.update(scene)
    contacts.project(x, before, 1)
    assert x.tolist() == [[7, 7, 7], [0.5, 0, 0.5]]

    x[1, 2] = -1
    report = contacts.resolve(scene, x)
    corrections = contacts.corrections()
    assert (
        x[1, 2] > 0 and report.stats.impulses == 1 and corrections.index.tolist() == [1]
    )
    assert corrections.displacement[0, 2] == pytest.approx(x[1, 2] + 1)
    assert (scene.positions(scene.bodies()[1]) == x[1]).all()
    assert (records[:, [0, 4]] == 3).all() and (x[0] == 7).all()


def test_rows_hold_the_motion_of_a_body_that_is_not_placed(fall):
    (_, start, _), scene, contacts = fall, Scene(), ContactSet()
    lift = scene.insert(Body.scripted(start[1:], [[0, 1, 2]]))
    bead = scene.insert(Body.deformable(start[:1], radius=0.25, friction=0.5))
    contacts.place(bead, 3)
    scene.set_target(lift, start[1:] + [0.5, 0, 0.25])
    contacts.update(scene)
    assert len(contacts.rows()) == 0
    twin = copy.copy(contacts)
    contacts.set_margin(lift, 1)
    contacts.update(scene)
    twin.update(scene)
    (row,) = contacts.rows()
    assert len(twin.rows()) == 0 and (row.bodies == [bead, lift]).all()
    assert (row.indices[0], row.weights.tolist()) == (3, [1, 0, 0, 0])
    assert row.normal.tolist() == [0, 0, 1] and row.friction == 0.5
    assert row.least == pytest.approx([0.25, 0.5])
    assert row.outside_travel == pytest.approx([-0.5, 0, -0.25])


def test_a_second_look_finds_what_the_solver_has_run_into():
    scene, contacts, _, x = bead_over_ground()
    contacts.set_margin(scene.bodies()[1], 0)
    contacts.set_targets(scene, x + [0, 0, 1])
    contacts.update(scene)
    assert not contacts.extend(scene, x + [0, 0, 1]) and len(contacts.rows()) == 0
    assert contacts.extend(scene, x - [0, 0, 2]) and len(contacts.rows()) == 1


def test_positions_may_be_their_own_before():
    scene, contacts, _, x = bead_over_ground()
    x[1, 2] = 0
    contacts.set_targets(scene, x)
    contacts.update(scene)
    contacts.project(x, x, 1)
    assert x[1].tolist() == [0, 0, 0.5]


def test_a_bad_call_is_refused_by_its_cause_and_changes_nothing():
    scene, contacts, ground, x = bead_over_ground()
    contacts.update(scene)
    frozen = x.copy()
    frozen.flags.writeable = False
    for call, error, words in [
        (lambda: ContactSet().update(scene), ValueError, "place"),
        (lambda: contacts.update(x), TypeError, "Scene"),
        (lambda: contacts.update(Scene()), ValueError, "body 1"),
        (lambda: contacts.set_margin(ground, -1), ValueError, "margin"),
        (lambda: contacts.set_targets(scene, x[:1]), ValueError, "targets"),
        (lambda: contacts.project(x[:1], x, 1), ValueError, "positions"),
        (lambda: contacts.project(x, x, 2), ValueError, "share_of_step"),
        (lambda: contacts.project(x.tolist(), x, 1), TypeError, "in place"),
        (lambda: contacts.project(x[:, :2], x, 1), ValueError, "shape"),
        (lambda: contacts.resolve(scene, frozen), ValueError, "read-only"),
        (lambda: contacts.resolve(scene, x.astype("f4")), TypeError, "float32"),
        (lambda: contacts.resolve(scene, x * np.nan), ValueError, "point 1"),
    ]:
        with pytest.raises(error, match=words):
            call()
    scene.set_filter(lambda pair: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        contacts.resolve(scene, x - 2)
    scene.set_filter(None)
    assert len(contacts.resolve(scene, x).let_go) == 0 and x[1, 2] == 1


def test_the_cloth_example_rides_its_ball_and_never_passes_through_anything():
    (shape, faces), (start, triangles, _) = cloth.ball(), cloth.sheet(12)
    both = Mesh(len(start) + len(shape), np.vstack([triangles, faces + len(start)]))
    last = np.vstack([start, cloth.rolled(shape, 0)])
    for frame, (_, x, report) in enumerate(cloth.simulate(40, 12), 1):
        now = np.vstack([x, cloth.rolled(shape, frame * cloth.DT)])
        assert (
            len(report.let_go) == 0 and both.is_clear(last, now) and x[:, 2].min() > 0
        )
        last = now
    assert x[:, 2].max() > 0.45 and x[:, 2].min() < 0.1 and x[:, 0].mean() > 0.1
