"""Runs the xpbd example's drape in three CPU simulators that guarantee no penetration, and judges all with ipctk.

    pip install ipctk meshio scipy mujoco==4.2.* newton==1.9.*
    python benches/simulators.py
    python benches/simulators.py "mujoco substeps=4 young=1e7" "newton iterations=8"

The run is the drape's first 0.8 s, during which its ball stands still, since MuJoCo's guarantee covers no
moving obstacle. Each default is the quickest setting found that never tangles and stretches about as little
as ours.
"""

import argparse
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipctk
import meshio
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

Points = NDArray[np.float64]
Triangles = NDArray[np.int64]
# The vertices of both cloths after each frame, and the CPU seconds that they took.
Run = tuple[list[Points], float]

# These are the example's own, with `--small`. The density is in kg/m², and only the peers need one.
SIDE, FRAMES, DT = 32, 48, 1 / 60
RADIUS, FRICTION, DRAG, DENSITY = 0.0015, 0.3, 2.5, 0.2
BALL_HEIGHT, BALL_RADIUS = 0.13, 0.12
ANGLES_AND_HEIGHTS = [(0.1, 0.28), (0.4, 0.3)]


def cloths() -> list[tuple[Points, Triangles]]:
    """Two square metres, whose diagonals alternate."""
    along = np.linspace(-0.5, 0.5, SIDE)
    flat = (along[None, :] + 1j * along[:, None]).ravel()
    triangles = []
    for row, column in np.ndindex(SIDE - 1, SIDE - 1):
        a = row * SIDE + column
        ring = [a, a + 1, a + SIDE + 1, a + SIDE]
        p, q, r, s = np.roll(ring, (row + column) % 2)
        triangles += [[p, q, r], [p, r, s]]
    turned = [
        (flat * np.exp(1j * angle), height) for angle, height in ANGLES_AND_HEIGHTS
    ]
    return [
        (np.c_[z.real, z.imag, np.full(len(z), height)], np.array(triangles))
        for z, height in turned
    ]


def obstacles() -> tuple[Points, Triangles]:
    """The floor, and a mesh just inside every simulator's ball."""
    latitude, longitude = (np.pi / 12 * grid.ravel() for grid in np.mgrid[-5:6, 0:24])
    ring = np.cos(latitude) * np.exp(1j * longitude)
    directions = np.vstack(
        [np.c_[ring.real, ring.imag, np.sin(latitude)], [0, 0, 1], [0, 0, -1]]
    )
    points = np.vstack(
        [
            [-9, -9, 0],
            [9, -9, 0],
            [0, 9, 0],
            BALL_RADIUS * directions + [0, 0, BALL_HEIGHT],
        ]
    )
    return points, np.vstack([[0, 1, 2], 3 + ConvexHull(directions).simplices])


def timed(step: Callable[[], Points]) -> Run:
    began = time.process_time()
    frames = [step() for _ in range(FRAMES)]
    return frames, time.process_time() - began


def run_ours() -> Run:
    """Its time includes starting the program, and writing the frames and tiny pictures."""
    root = Path(__file__).parent.parent
    subprocess.run(
        ["cargo", "build", "--quiet", "--release", "--example", "xpbd"],
        cwd=root,
        check=True,
    )

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as out:
        program, began = root / "target/release/examples/xpbd", spent()
        command = [
            str(program),
            "drape",
            "--small",
            "--width=16",
            f"--frames={FRAMES + 1}",
            f"--out={out}",
        ]
        subprocess.run(
            command,
            env=os.environ | {"RAYON_NUM_THREADS": "1"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        files = sorted(Path(out).glob("frame_*.ply"))[1:]
        return [
            meshio.read(file).points[-2 * SIDE**2 :] for file in files
        ], spent() - began


def run_mujoco(substeps: float = 2, young: float = 3e6, tolerance: float = 3e-2) -> Run:
    import mujoco

    def words(array: NDArray[Any]) -> str:
        return " ".join(map(str, array.flat))

    flexes = [
        f"""<flexcomp name="cloth{index}" type="direct" dim="2" mass="{DENSITY}" radius="{RADIUS}"
                point="{words(points)}" element="{words(triangles)}">
            <elasticity young="{young}" poisson="0" thickness="0.0005" elastic2d="both"/>
            <contact ipc="true" condim="3" friction="{FRICTION}"/>
        </flexcomp>"""
        for index, (points, triangles) in enumerate(cloths())
    ]
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
        <option integrator="discrete" solver="CG" timestep="{DT / substeps}" tolerance="{tolerance}"/>
        <size memory="1G"/>
        <worldbody>
            <geom type="plane" size="4 4 0.1" friction="{FRICTION}"/>
            <geom type="sphere" size="{BALL_RADIUS}" pos="0 0 {BALL_HEIGHT}" friction="{FRICTION}"/>
            {"".join(flexes)}
        </worldbody>
    </mujoco>""")
    model.dof_damping[:] = DRAG * DENSITY / SIDE**2
    data = mujoco.MjData(model)

    def step() -> Points:
        mujoco.mj_step(model, data, int(substeps))
        # A step leaves the vertices' positions as they were at its start.
        mujoco.mj_kinematics(model, data)
        mujoco.mj_flex(model, data)
        return np.array(data.flexvert_xpos)

    return timed(step)


def run_newton(
    substeps: float = 40,
    iterations: float = 1,
    stiffness: float = 5e3,
    gap: float = 0.002,
) -> Run:
    """A vertex may move only about 0.4 of the margin and gap in a substep, so small ones slow the fall."""
    import newton
    import warp

    warp.config.log_level = warp.LOG_ERROR
    warp.set_device("cpu")
    builder, contact = newton.ModelBuilder(), (1e4, 0.1, FRICTION)
    (
        builder.default_shape_cfg.ke,
        builder.default_shape_cfg.kd,
        builder.default_shape_cfg.mu,
    ) = contact
    for points, triangles in cloths():
        builder.add_cloth_mesh(
            vertices=[warp.vec3(*point) for point in points],
            indices=triangles.ravel().tolist(),
            pos=warp.vec3(),
            rot=warp.quat_identity(),
            scale=1.0,
            vel=warp.vec3(),
            density=DENSITY,
            particle_radius=2 * RADIUS,
            tri_ke=stiffness,
            tri_ka=stiffness,
            tri_kd=2e-4,
            edge_ke=1e-3,
            edge_kd=1e-5,
        )
    builder.add_ground_plane()
    builder.add_shape_sphere(
        -1,
        radius=BALL_RADIUS,
        xform=warp.transform((0, 0, BALL_HEIGHT), warp.quat_identity()),
    )
    builder.color(include_bending=True)
    model = builder.finalize()
    model.soft_contact_ke, model.soft_contact_kd, model.soft_contact_mu = contact
    # Without the full surface, only vertices are kept out of the ball.
    pipeline = newton.CollisionPipeline(
        model, soft_contact_gap=0.02, enable_rigid_soft_full_surface_contact=True
    )
    solver = newton.solvers.SolverVBD(
        model,
        iterations=int(iterations),
        collision_pipeline=pipeline,
        rigid_soft_enable_dat=True,
        particle_enable_self_contact=True,
        particle_self_contact_margin=2 * RADIUS,
        particle_self_contact_gap=gap,
    )
    states, control, substep = (
        [model.state(), model.state()],
        model.control(),
        DT / substeps,
    )
    # The first step compiles the kernels, so it is taken on states that are thrown away.
    solver.step(model.state(), model.state(), control, None, substep)

    def step() -> Points:
        solver.rebuild_bvh(states[0])
        for _ in range(int(substeps)):
            states[0].clear_forces()
            states[0].particle_qd.numpy()[:] *= 1 - DRAG * substep
            solver.step(*states, control, None, substep)
            states.reverse()
        return np.array(states[0].particle_q.numpy(), dtype=float)

    return timed(step)


def judge(frames: list[Points], seconds: float) -> str:
    """The cells of a row of the table. The height shows whether a simulator has slowed the fall."""
    (lower, sheet), (upper, _) = cloths()
    rest, (fixed, fixed_triangles) = np.vstack([lower, upper]), obstacles()
    triangles = np.vstack([sheet, len(lower) + sheet])
    edges, everything = (
        ipctk.edges(triangles),
        np.vstack([triangles, len(rest) + fixed_triangles]),
    )
    mesh = ipctk.CollisionMesh(
        np.vstack([rest, fixed]), ipctk.edges(everything), everything
    )
    tangled = sum(
        ipctk.has_intersections(mesh, np.vstack([frame, fixed])) for frame in frames
    )
    lengths = np.linalg.norm(
        np.diff(np.array([rest, *frames])[:, edges], axis=2), axis=-1
    )[..., 0]
    stretch = np.percentile(lengths[1:] / lengths[0] - 1, 99, axis=1).max()
    return f"{seconds / (FRAMES * DT):.2f} | {stretch:.1%} | {tangled} | {100 * frames[14][:, 2].mean():.1f}"


def main() -> None:
    simulators: dict[str, Callable[..., Run]] = {
        "ours": run_ours,
        "mujoco": run_mujoco,
        "newton": run_newton,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "runs",
        nargs="*",
        default=list(simulators),
        help="a simulator, then settings as NAME=NUMBER",
    )
    runs = parser.parse_args().runs
    ipctk.set_num_threads(1)
    print(
        "| | CPU s per simulated s | Stretch | Tangled frames | Mean height at 0.25 s, in cm |\n|---|--:|--:|--:|--:|"
    )
    for run in runs:
        name, *settings = run.split()
        if name not in simulators:
            parser.error(f"{name} is not one of {', '.join(simulators)}")
        values = {
            key: float(value)
            for key, value in (setting.split("=") for setting in settings)
        }
        print(f"| {run} | {judge(*simulators[name](**values))} |", flush=True)


if __name__ == "__main__":
    main()
