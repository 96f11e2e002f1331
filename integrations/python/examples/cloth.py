"""A position-based cloth solver. A sheet falls on a ball, which rolls away under it."""

from collections.abc import Iterator

import numpy as np
from exact_ccd import Body, ContactSet, Scene
from exact_ccd.scene import Report
from numpy.typing import NDArray

Points = NDArray[np.float64]
Indices = NDArray[np.int64]

DT, SUBSTEPS = 1 / 60, 10
GRAVITY = np.array([0, 0, -9.81])
BALL_RADIUS, BALL_SPEED, CLOTH_RADIUS = 0.25, 0.5, 0.004


def sheet(side: int) -> tuple[Points, Indices, list[Indices]]:
    """Its points, its triangles, and its threads in sets that have no vertex twice."""
    x, y = np.mgrid[-0.5 : 0.5 : side * 1j, -0.5 : 0.5 : side * 1j].reshape(2, -1)
    grid = np.arange(side * side).reshape(side, side)
    squares = grid[:-1, :-1].reshape(-1, 1) + [0, side, side + 1, 0, side + 1, 1]
    triangles = squares.reshape(-1, 3).astype(np.int64)
    threads = [
        np.array([rows[first:-1:2].ravel(), rows[first + 1 :: 2].ravel()])
        for rows in (grid, grid.T)
        for first in (0, 1)
    ]
    return np.column_stack([x, y, 0 * x + 0.55]), triangles, threads


def ball(rings: int = 8, around: int = 16) -> tuple[Points, Indices]:
    """A closed surface, wound anticlockwise as seen from outside."""
    down, turn = np.indices((rings, around)).reshape(2, -1)
    tilt, angle = np.pi * (down + 1) / (rings + 1), 2 * np.pi * turn / around
    points = [np.sin(tilt) * np.cos(angle), np.sin(tilt) * np.sin(angle), np.cos(tilt)]
    own = np.arange(rings * around).reshape(rings, around)
    beside, poles = np.roll(own, -1, 1), np.full((2, 1, around), own.size)
    poles[1] += 1
    above, below = np.vstack([poles[0], own[:-1]]), np.vstack([beside[1:], poles[1]])
    triangles = np.vstack(
        [np.dstack([above, own, beside]), np.dstack([own, below, beside])]
    )
    unit = np.vstack([np.transpose(points), [[0, 0, 1], [0, 0, -1]]])
    return BALL_RADIUS * unit, triangles.reshape(-1, 3)


def rolled(points: Points, time: float) -> Points:
    """The ball's animation, which stands for that of a character."""
    way = BALL_SPEED * time
    cos, sin = np.cos(way / BALL_RADIUS), np.sin(way / BALL_RADIUS)
    turn = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    return np.asarray(points @ turn + [way, 0, BALL_RADIUS + 0.03])


def simulate(frames: int, side: int = 24) -> Iterator[tuple[Scene, Points, Report]]:
    """Gives the scene, the cloth's positions and the guard's report after each frame."""
    (x, triangles, threads), (shape, faces) = sheet(side), ball()
    v, length, h = np.zeros_like(x), 1 / (side - 1), DT / SUBSTEPS

    scene, contacts = Scene(), ContactSet()
    scene.insert(Body.half_space([0, 0, 0], [0, 0, 1]))
    body = scene.insert(Body.scripted(rolled(shape, 0), faces, solid=True))
    cloth = scene.insert(
        Body.deformable(x, triangles, radius=CLOTH_RADIUS, friction=0.4)
    )
    contacts.place(cloth, 0)
    contacts.set_margin(body, length / 2)

    for frame in range(1, frames + 1):
        # 1. Find the contacts on the way to where inertia would take the cloth.
        scene.set_target(body, rolled(shape, frame * DT))
        contacts.set_targets(scene, x + (v + GRAVITY * DT) * DT)
        contacts.update(scene)

        # 2. Solve. The contacts give thickness and friction.
        for substep in range(1, SUBSTEPS + 1):
            before, x = x, x + (v + GRAVITY * h) * h
            for a, b in threads:
                along = x[b] - x[a]
                pull = along * (1 - length / np.linalg.norm(along, axis=1))[:, None] / 2
                x[a] += pull
                x[b] -= pull
            contacts.project(x, before, substep / SUBSTEPS)
            v = (x - before) / h

        # 3. Stop whatever would still pass through something, and go on from there.
        report = contacts.resolve(scene, x, max_work=32)
        corrections = contacts.corrections()
        v[corrections.index] += corrections.displacement / DT
        yield scene, x, report


if __name__ == "__main__":
    for frame, (scene, x, report) in enumerate(simulate(120)):
        state = "tangled" if scene.is_tangled() else "clear"
        print(
            f"{frame:3}: top at {x[:, 2].max():.3f}, {len(report.let_go)} let go, {state}"
        )
