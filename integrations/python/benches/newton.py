"""A small Newton solver on ipctk's barrier potential, with ipctk's line search and with ours.

Two pieces of cloth, or two ropes in 2D, fall onto a fixed wedge. Only the step size differs. The
solvers take turns after each time step, and each step counts with its least CPU time of all rounds.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ipctk
import numpy as np
from exact_ccd import ipc
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

Frame = NDArray[np.float64]
StepSize = Callable[[Any, Frame, Frame], float]

TIME_STEP = 0.02
GRAVITY = 9.8
# Per unit of a vertex's mass.
SPRING_STIFFNESS = 2e4
BARRIER_STIFFNESS = 1e8
BARRIER_DISTANCE = 1e-3
# A step has converged when Newton's direction is below this speed.
TOLERANCE = 1e-2
MOST_ITERATIONS = 500

LINE_SEARCHES: dict[str, StepSize] = {
    "exact_ccd.ipc, Newton": ipc.compute_newton_stepsize,
    "exact_ccd.ipc": ipc.compute_collision_free_stepsize,
    "ipctk, default": ipctk.compute_collision_free_stepsize,
    "ipctk, additive": partial(
        ipctk.compute_collision_free_stepsize, narrow_phase_ccd=ipctk.AdditiveCCD()
    ),
}


@dataclass
class Scene:
    mesh: Any
    is_free: NDArray[np.bool_]


def cloth(side: int) -> Scene:
    wedge = [[x, y, z] for y in (-1, 1) for x, z in ((-1, -0.6), (0.013, 0), (1, -0.5))]
    points = [np.array(wedge, float)]
    faces = [np.array([[0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4]])]
    x, y = np.mgrid[-0.5 : 0.5 : side * 1j, -0.5 : 0.5 : side * 1j].reshape(2, -1)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    square = corner + [0, side, side + 1, 0, side + 1, 1]
    for angle, height in (0.2, 0.03), (0.7, 0.06):
        faces.append(square.reshape(-1, 3) + sum(map(len, points)))
        turned = (x + 1j * y) * np.exp(1j * angle)
        points.append(np.column_stack([turned.real, turned.imag, height + 0.02 * x]))
    rest, triangles = np.vstack(points), np.vstack(faces)
    mesh = ipctk.CollisionMesh(rest, ipctk.edges(triangles), triangles)
    return Scene(mesh, np.arange(len(rest)) >= len(wedge))


def ropes(length: int) -> Scene:
    x = np.linspace(-0.5, 0.5, length)
    wedge = np.array([[-1, -0.6], [0.013, 0], [1, -0.5]])
    lines = [np.column_stack([x + y, y + 0.02 * x]) for y in (0.03, 0.06)]
    rest = np.vstack([wedge, *lines])
    first = np.setdiff1d(np.arange(len(rest) - 1), [2, 2 + length])
    mesh = ipctk.CollisionMesh(rest, np.column_stack([first, first + 1]))
    return Scene(mesh, np.arange(len(rest)) >= len(wedge))


class Solver:
    """Implicit Euler for unit masses, with a spring on each edge."""

    def __init__(self, scene: Scene, step_size: StepSize) -> None:
        self.mesh, self.is_free, self.step_size = scene.mesh, scene.is_free, step_size
        self.positions: Frame = np.array(self.mesh.rest_positions, order="C")
        self.velocities = np.zeros_like(self.positions)
        edges = self.mesh.edges
        entries = np.tile([1.0, -1.0], len(edges))
        places = np.repeat(np.arange(len(edges)), 2), edges.ravel()
        self.difference = sparse.csr_array((entries, places))
        self.lengths = np.linalg.norm(self.difference @ self.positions, axis=1)
        self.barrier = ipctk.BarrierPotential(BARRIER_DISTANCE, BARRIER_STIFFNESS)
        self.iterations, self.cut_steps, self.search_seconds = 0, 0, 0.0

    def advance(self) -> None:
        x = self.positions
        target = x + TIME_STEP * self.velocities
        target[self.is_free, -1] -= GRAVITY * TIME_STEP**2
        for _ in range(MOST_ITERATIONS):
            direction = self.direction(x, target)
            if np.abs(direction).max() < TOLERANCE * TIME_STEP:
                self.velocities = (x - self.positions) / TIME_STEP
                self.positions = x
                return
            began = time.process_time()
            size = self.step_size(self.mesh, x, x + direction)
            self.search_seconds += time.process_time() - began
            self.iterations += 1
            self.cut_steps += size < 1
            energy = self.energy(x, target)
            while self.energy(x + size * direction, target) > energy:
                size /= 2
            x = x + size * direction
        raise RuntimeError("Newton's method has stalled")

    def collisions(self, x: Frame) -> Any:
        collisions = ipctk.NormalCollisions()
        collisions.build(self.mesh, x, BARRIER_DISTANCE)
        return collisions

    def energy(self, x: Frame, target: Frame) -> float:
        stretch = np.linalg.norm(self.difference @ x, axis=1) - self.lengths
        springs = SPRING_STIFFNESS * TIME_STEP**2 * (stretch**2).sum()
        contact = self.barrier(self.collisions(x), self.mesh, x)
        return float((((x - target) ** 2).sum() + springs) / 2 + contact)

    def direction(self, x: Frame, target: Frame) -> Frame:
        dimension, stiffness = x.shape[1], SPRING_STIFFNESS * TIME_STEP**2
        edges = self.difference @ x
        ratios = (self.lengths / np.linalg.norm(edges, axis=1))[:, None]
        pulls = stiffness * self.difference.T @ (edges * (1 - ratios))

        # A spring's Hessian, without the part that is negative when it is compressed.
        unit = edges * ratios / self.lengths[:, None]
        along = unit[:, :, None] * unit[:, None, :]
        blocks = along + np.maximum(1 - ratios, 0)[:, None] * (
            np.eye(dimension) - along
        )
        diagonal = sparse.bsr_array(
            (blocks, np.arange(len(edges)), np.arange(len(edges) + 1))
        )
        spread = sparse.kron(self.difference, np.eye(dimension), format="csr")
        hessian = sparse.eye_array(x.size) + stiffness * spread.T @ diagonal @ spread

        contact = self.collisions(x), self.mesh, x
        gradient = (x - target + pulls).ravel() + self.barrier.gradient(*contact)
        hessian += self.barrier.hessian(*contact, ipctk.PSDProjectionMethod.CLAMP)
        free = np.repeat(self.is_free, dimension)
        step = np.zeros(x.size)
        step[free] = spsolve(sparse.csc_array(hessian)[free][:, free], -gradient[free])
        return step.reshape(x.shape)


def take_turns(scene: Scene, steps: int) -> Frame:
    """By step and line search: the iterations, and the seconds in step sizes and in all."""
    solvers = [Solver(scene, step_size) for step_size in LINE_SEARCHES.values()]
    costs = np.zeros((steps, len(solvers), 3))
    for step in range(steps):
        for index, solver in enumerate(solvers):
            before = solver.iterations, solver.search_seconds, time.process_time()
            solver.advance()
            after = solver.iterations, solver.search_seconds, time.process_time()
            costs[step, index] = np.subtract(after, before)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--side", type=int, default=16, help="vertices along the cloth")
    given = parser.parse_args()

    print("| Scene | Step size | Iterations | In step sizes (s) | In all (s) |")
    print("|---|---|--:|--:|--:|")
    for label, make, size in (
        ("cloth", cloth, given.side),
        ("ropes", ropes, given.side**2),
    ):
        rounds = [take_turns(make(size), given.steps) for _ in range(given.rounds)]
        best = np.min(rounds, axis=0).sum(axis=0)
        for name, (iterations, search, total) in zip(LINE_SEARCHES, best):
            print(
                f"| {label} | {name} | {iterations:.0f} | {search:.2f} | {total:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
