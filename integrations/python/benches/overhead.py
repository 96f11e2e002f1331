"""What a call from Python costs, as a multiple of the same call from Rust.

The two take turns on each of the public scenes in CCD_DATA, and each keeps its best time.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import meshio
import numpy as np
from exact_ccd import Mesh
from numpy.typing import NDArray

Array = NDArray[Any]

SCENES = "cloth-funnel", "armadillo-rollers", "rod-twist", "cloth-ball"
LAYOUTS: tuple[tuple[str, Literal["C", "F"]], ...] = (
    ("float64", "C"),
    ("float32", "C"),
    ("float64", "F"),
)
# Each gives the size of its answer, as in examples/timed.rs.
QUERIES: dict[str, Callable[[Mesh, Array, Array], int]] = {
    "new": lambda mesh, a, b: Mesh(len(a), mesh.triangles).vertex_count,
    "first_impact": lambda mesh, a, b: mesh.first_impact(a, b) is not None,
    "is_clear": lambda mesh, a, b: mesh.is_clear(a, b),
    "impacts": lambda mesh, a, b: len(mesh.impacts(a, b)),
    "contacts": lambda mesh, a, b: len(mesh.contacts(a, b, 0.0)),
    "safe_step": lambda mesh, a, b: mesh.safe_step(a, b).time > 0,
    "intersections": lambda mesh, a, b: len(mesh.intersections(a)),
}


def read_scene(folder: Path) -> tuple[Array, Array, Array]:
    start, end = (meshio.read(folder / name) for name in ("start.ply", "end.ply"))
    return start.points, end.points, start.cells_dict["triangle"]


def measure(folder: Path, rounds: int) -> dict[str, list[tuple[float, float]]]:
    """For each query and layout, the best seconds from Python and from Rust."""
    start, end, triangles = read_scene(folder)
    mesh = Mesh(len(start), triangles)
    command = ["cargo", "run", "--quiet", "--release", "--locked", "--example", "timed"]
    with TemporaryDirectory() as arrays:
        start.astype(np.float64).tofile(f"{arrays}/start")
        end.astype(np.float64).tofile(f"{arrays}/end")
        triangles.astype(np.uint32).tofile(f"{arrays}/triangles")
        pipe, crate = subprocess.PIPE, Path(__file__).parent.parent
        with subprocess.Popen(
            [*command, arrays], cwd=crate, stdin=pipe, stdout=pipe, text=True
        ) as rust:

            def best(
                query: str, dtype: str, order: Literal["C", "F"]
            ) -> tuple[float, float]:
                assert rust.stdin and rust.stdout
                frames = start.astype(dtype, order), end.astype(dtype, order)
                ours, theirs = [], []
                for _ in range(rounds):
                    print(query, dtype, file=rust.stdin, flush=True)
                    seconds, size = rust.stdout.readline().split()
                    theirs.append(float(seconds))
                    began = time.perf_counter()
                    answer = QUERIES[query](mesh, *frames)
                    ours.append(time.perf_counter() - began)
                    assert answer == int(size), f"the answers to {query} differ"
                return min(ours), min(theirs)

            return {
                query: [best(query, *layout) for layout in LAYOUTS] for query in QUERIES
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    if "CCD_DATA" not in os.environ:
        parser.error("set CCD_DATA to the folder of the public data sets")

    layouts = " | ".join(f"{dtype}, {order}" for dtype, order in LAYOUTS)
    print(f"| Scene | Call | Rust (ms) | {layouts} |\n|---|---|--:|--:|--:|--:|")
    ratios = []
    for scene in SCENES:
        folder = Path(os.environ["CCD_DATA"], "scenes", scene)
        for query, times in measure(folder, rounds).items():
            ratios.append([python / rust for python, rust in times])
            cells = " | ".join(f"{ratio:.2f}" for ratio in ratios[-1])
            print(
                f"| {scene} | {query} | {1e3 * times[0][1]:.2f} | {cells} |", flush=True
            )
    for name, row in (
        ("Geometric mean", np.exp(np.log(ratios).mean(0))),
        ("Worst", np.max(ratios, 0)),
    ):
        print(f"| {name} | | | {' | '.join(f'{ratio:.2f}' for ratio in row)} |")


if __name__ == "__main__":
    main()
