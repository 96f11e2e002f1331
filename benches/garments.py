"""Runs `ccd untangle` on real and generated garments, and judges what it writes with ipctk.

    cargo build --release --features cli
    CCD_DATA=path/to/data python benches/garments.py
    CCD_DATA=path/to/data python benches/garments.py frame=45 outfit=4x20000 animation=body+dress

`frame=N` is the body and the dress of one frame, `outfit=LxT` is L wavy tubes with T triangles in all, and
`animation=` names the layers to take through all frames. Distances are in millimetres.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import ipctk
import meshio
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

Points = NDArray[np.float64]
Indices = NDArray[np.int64]
# A layer's positions in each frame, and its triangles.
Layer = tuple[Points, Indices]

CASES = "frame=10 frame=30 frame=45 outfit=3x50000 outfit=5x50000 outfit=5x500000 animation=body animation=body+dress"
GAP = 0.0003
# Boundary vertices of two panels that are nearer than this are a seam.
SEAM = 0.003


def outfit(count: int, triangles: int) -> list[Layer]:
    """Tubes 4 mm apart, whose folds are 6 mm deep, so that each crosses the next two."""
    side = round((triangles / count / 2) ** 0.5)
    row, column = np.indices((side, side)).reshape(2, -1)
    angle, height = 2 * np.pi * column / side, row / side
    first, beside = (
        (row * side + column)[:-side],
        (row * side + (column + 1) % side)[:-side],
    )
    faces = np.column_stack(
        [first, beside, beside + side, first, beside + side, first + side]
    )
    layers = []
    for layer in range(count):
        folds = np.sin((3 + layer) * angle + layer) * np.cos((5 + 2 * layer) * height)
        flat = (0.15 + 0.004 * layer + 0.006 * folds) * np.exp(
            1j * (angle + 0.01 * layer)
        )
        points = np.column_stack(
            [flat.real, flat.imag, (height - 0.5) * (0.9 - 0.07 * layer)]
        )
        layers.append((points[None], faces.reshape(-1, 3)))
    return layers


def layers_of(case: str) -> list[Layer]:
    kind, value = case.split("=")
    if kind == "outfit":
        count, triangles = map(int, value.split("x"))
        return outfit(count, triangles)
    data = np.load(Path(os.environ["CCD_DATA"]) / "garments" / "kick.npz")
    if kind == "frame":
        return [
            (data[name][[int(value)]], data[f"{name}_faces"])
            for name in ("body", "dress")
        ]
    return [(data[name], data[f"{name}_faces"]) for name in value.split("+")]


def seams(points: Points, faces: Indices) -> Indices:
    sides = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, uses = np.unique(sides, axis=0, return_counts=True)
    graph = coo_array((uses, edges.T), shape=(len(points),) * 2)
    _, panels = csgraph.connected_components(graph, directed=False)
    boundary = np.unique(edges[uses == 1])
    pairs = boundary[KDTree(points[boundary]).query_pairs(SEAM, output_type="ndarray")]
    return np.asarray(pairs[panels[pairs[:, 0]] != panels[pairs[:, 1]]])


def lengths(frames: Points, pairs: Indices) -> Points:
    return np.asarray(
        np.linalg.norm(frames[:, pairs[:, 0]] - frames[:, pairs[:, 1]], axis=2)
    )


def measure(case: str, program: str, folder: Path) -> str:
    layers = layers_of(case)
    count = len(layers[0][0])
    names = [
        [f"{layer}/{layer}_{frame:03}.ply" for frame in range(count)]
        for layer in range(len(layers))
    ]
    for (frames, faces), own in zip(layers, names, strict=True):
        (folder / own[0]).parent.mkdir()
        for points, name in zip(frames, own, strict=True):
            meshio.write_points_cells(
                folder / name, points.astype("f4"), [("triangle", faces.astype("i4"))]
            )
    inputs = [
        (folder / own[0]).parent if count > 1 else folder / own[0] for own in names
    ]
    outputs = [
        [name if count > 1 else Path(name).name for name in own] for own in names
    ]

    command = [
        program,
        "untangle",
        *map(str, inputs),
        f"--gap={GAP}",
        "--threads=1",
        "--json",
    ]
    used = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    run = subprocess.run(
        [*command, f"--out={folder / 'out'}"], stdout=subprocess.PIPE, check=False
    )
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - used
    reports = json.loads(run.stdout).get("frames") or [json.loads(run.stdout)]

    before, after = (
        np.hstack(
            [[meshio.read(root / name).points for name in own] for own in files]
        ).astype(float)
        for root, files in [(folder, names), (folder / "out", outputs)]
    )
    firsts = np.cumsum([0] + [frames.shape[1] for frames, _ in layers])
    faces = np.vstack(
        [faces + first for (_, faces), first in zip(layers, firsts, strict=False)]
    )
    edges = ipctk.edges(faces)
    mesh = ipctk.CollisionMesh(before[0], edges, faces)
    stitches = np.vstack(
        [
            seams(frames[0], own) + first
            for (frames, own), first in zip(layers, firsts, strict=False)
        ]
    )
    moved = 1000 * np.linalg.norm(after - before, axis=2)
    given, growth = (
        lengths(before, edges),
        lengths(after, edges) - lengths(before, edges),
    )
    opened = lengths(after, stitches) - lengths(before, stitches)
    cells = [
        case,
        max(report["intersections_before"] for report in reports),
        sum(not report["clear"] for report in reports),
        sum(ipctk.has_intersections(mesh, points) for points in after),
        sum(report.get("jump", False) for report in reports),
        f"{moved.mean():.2f}",
        f"{moved.max():.0f}",
        f"{np.percentile(abs(growth) / given, 99, axis=1).max():.1%}",
        f"{growth.max() / np.median(given):.2f}",
        f"{1000 * opened.max(initial=0):.2f}",
        f"{seconds / count:.1f}",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cases", nargs="*", default=CASES.split())
    parser.add_argument("--program", default="target/release/ccd")
    arguments = parser.parse_args()
    print(
        "| Case | Intersections | Frames not clear | by ipctk | Jumps | Mean move | Largest "
        "| Strain, 99% | Most growth, in median edges | Seams open by | CPU seconds a frame |"
    )
    for case in arguments.cases:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(case, arguments.program, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
