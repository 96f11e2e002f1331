"""What a call from Python costs, as a multiple of the same call from Rust.

The two take turns on each of the public scenes in CCD_DATA, and each keeps its best time. On a
busy machine one lucky round decides that, so there --median is steadier.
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
from exact_ccd import Batch, Mesh
from numpy.typing import NDArray

Array = NDArray[Any]

SCENES = "cloth-funnel", "armadillo-rollers", "rod-twist", "cloth-ball"
LAYOUTS: tuple[tuple[str, Literal["C", "F"]], ...] = (
    ("float64", "C"),
    ("float32", "C"),
    ("float64", "F"),
)


def queries(mesh: Mesh, pairs: Array) -> dict[str, Callable[[Array, Array], int]]:
    """Each gives the size of its answer, as in examples/timed.rs."""
    return {
        "new": lambda a, b: Mesh(len(a), mesh.triangles).vertex_count,
        "first_impact": lambda a, b: mesh.first_impact(a, b) is not None,
        "is_clear": mesh.is_clear,
        "impacts": lambda a, b: len(mesh.impacts(a, b)),
        "contacts": lambda a, b: len(mesh.contacts(a, b, 0.0)),
        "safe_step": lambda a, b: mesh.safe_step(a, b).time > 0,
        "intersections": lambda a, b: len(mesh.intersections(a)),
        "batch": lambda a, b: len(Batch.indexed(a, b, pairs).edge_edge()),
    }


def read_scene(folder: Path) -> tuple[Array, Array, Array]:
    start, end = (meshio.read(folder / name) for name in ("start.ply", "end.ply"))
    return start.points, end.points, start.cells_dict["triangle"]


def measure(folder: Path, rounds: int) -> dict[str, Array]:
    """For each query, the seconds by layout, language (Python, then Rust) and round."""
    start, end, triangles = read_scene(folder)
    mesh = Mesh(len(start), triangles)
    # Each edge with the twenty that follow it: like those of a broad phase, most of these are apart.
    edges = mesh.edges.astype(np.uint32)
    pairs = np.vstack([np.hstack([edges, np.roll(edges, -n, 0)]) for n in range(1, 21)])
    pairs = pairs[(pairs[:, :2, None] != pairs[:, None, 2:]).all((1, 2))]
    calls = queries(mesh, pairs)
    command = ["cargo", "run", "--quiet", "--release", "--locked", "--example", "timed"]
    with TemporaryDirectory() as arrays:
        start.astype(np.float64).tofile(f"{arrays}/start")
        end.astype(np.float64).tofile(f"{arrays}/end")
        triangles.astype(np.uint32).tofile(f"{arrays}/triangles")
        pairs.tofile(f"{arrays}/pairs")
        pipe, crate = subprocess.PIPE, Path(__file__).parent.parent
        with subprocess.Popen(
            [*command, arrays], cwd=crate, stdin=pipe, stdout=pipe, text=True
        ) as rust:

            def take_turns(
                query: str, dtype: str, order: Literal["C", "F"]
            ) -> list[list[float]]:
                assert rust.stdin and rust.stdout
                frames = start.astype(dtype, order), end.astype(dtype, order)
                ours, theirs = [], []
                for _ in range(rounds):
                    print(query, dtype, file=rust.stdin, flush=True)
                    seconds, size = rust.stdout.readline().split()
                    theirs.append(float(seconds))
                    began = time.perf_counter()
                    answer = calls[query](*frames)
                    ours.append(time.perf_counter() - began)
                    assert answer == int(size), f"the answers to {query} differ"
                return [ours, theirs]

            return {
                query: np.array([take_turns(query, *layout) for layout in LAYOUTS])
                for query in calls
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--median", action="store_true", help="of the rounds' ratios")
    given = parser.parse_args()
    if "CCD_DATA" not in os.environ:
        parser.error("set CCD_DATA to the folder of the public data sets")

    layouts = " | ".join(f"{dtype}, {order}" for dtype, order in LAYOUTS)
    print(f"| Scene | Call | Rust (ms) | {layouts} |\n|---|---|--:|--:|--:|--:|")
    ratios = []
    for scene in SCENES:
        folder = Path(os.environ["CCD_DATA"], "scenes", scene)
        for query, times in measure(folder, given.rounds).items():
            python, rust = times.swapaxes(0, 1)
            ratios.append(
                np.median(python / rust, 1)
                if given.median
                else python.min(1) / rust.min(1)
            )
            cells = " | ".join(f"{ratio:.2f}" for ratio in ratios[-1])
            print(
                f"| {scene} | {query} | {1e3 * rust[0].min():.2f} | {cells} |",
                flush=True,
            )
    for name, row in (
        ("Geometric mean", np.exp(np.log(ratios).mean(0))),
        ("Worst", np.max(ratios, 0)),
    ):
        print(f"| {name} | | | {' | '.join(f'{ratio:.2f}' for ratio in row)} |")


if __name__ == "__main__":
    main()
