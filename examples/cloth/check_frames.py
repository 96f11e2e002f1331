"""Looks for intersections in an example's frames with an independent library.

Needs `pip install ipctk numpy`. Exits with 0 when every frame is clear, 1 when one intersects,
and 2 on an error.
"""

import argparse
import re
import sys
from pathlib import Path

import ipctk  # type: ignore[import-untyped, import-not-found, unused-ignore]
import numpy as np
from numpy.typing import NDArray

HEADER = re.compile(
    rb"ply\nformat binary_little_endian 1\.0\n"
    rb"element vertex (\d+)\nproperty double x\nproperty double y\nproperty double z\n"
    rb"element face (\d+)\nproperty list uchar int vertex_indices\n"
    rb"(?:element edge (\d+)\nproperty int vertex1\nproperty int vertex2\n)?end_header\n"
)
VERTEX = np.dtype(("<f8", 3))
INDEX = np.dtype(np.int32).newbyteorder("<")
FACE = np.dtype([("corners", "u1"), ("vertices", "<i4", 3)])


def read_frame(
    path: Path,
) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.int32]]:
    """Reads positions, triangles and loose edges, laid out as the examples write them."""
    data = path.read_bytes()
    header = HEADER.match(data)
    if header is None:
        raise ValueError(f"{path} lacks the header that the examples write")
    vertex_count, face_count = int(header[1]), int(header[2])
    faces_start = header.end() + vertex_count * VERTEX.itemsize
    edges_start = faces_start + face_count * FACE.itemsize
    edge_count = int(header[3] or 0)
    size = edges_start + 2 * edge_count * INDEX.itemsize
    if len(data) != size:
        raise ValueError(f"{path} has {len(data)} bytes, but its header implies {size}")
    positions = np.frombuffer(data, VERTEX, vertex_count, header.end())
    faces = np.frombuffer(data, FACE, face_count, faces_start)
    triangles = faces["vertices"]
    if not np.isfinite(positions).all():
        raise ValueError(f"{path} has a NaN or infinite coordinate")
    exists = (triangles >= 0) & (triangles < vertex_count)
    if not (exists.all() and (faces["corners"] == 3).all()):
        raise ValueError(f"{path} has a face that is not a triangle of its vertices")
    edges = np.frombuffer(data, INDEX, 2 * edge_count, edges_start).reshape(-1, 2)
    if not ((edges >= 0) & (edges < vertex_count)).all():
        raise ValueError(f"{path} has an edge that is not between its vertices")
    return np.array(positions, order="F"), np.array(triangles, order="F"), edges


def intersects(path: Path) -> bool:
    """Whether any edge of a frame meets a triangle, those of obstacles included."""
    positions, triangles, loose_edges = read_frame(path)
    edges = np.vstack([ipctk.edges(triangles), loose_edges])
    mesh = ipctk.CollisionMesh(positions, edges, triangles)
    return bool(ipctk.has_intersections(mesh, positions))


def check_folder(folder: Path) -> bool:
    """Prints the frames that intersect and a count, and returns whether all are clear."""
    frames = sorted(folder.glob("frame_*.ply"))
    if not frames:
        raise ValueError(f"found no frame_*.ply in {folder}")
    tangled = [frame for frame in frames if intersects(frame)]
    for frame in tangled:
        print(f"{frame} intersects")
    print(f"{folder}: {len(tangled)} of {len(frames)} frames intersect")
    return not tangled


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    try:
        clear = [check_folder(folder) for folder in parser.parse_args().folders]
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0 if all(clear) else 1


if __name__ == "__main__":
    sys.exit(main())
