"""Timings of ipctk, the Python package of the IPC Toolkit."""

import multiprocessing
import struct
import time
from collections.abc import Callable, Sized
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ipctk  # type: ignore[import-not-found, import-untyped, unused-ignore]
import meshio  # type: ignore[import-untyped, unused-ignore]
import numpy as np

VERSION = version("ipctk")
# As in the Rust program, a quick job is repeated for this long.
LEAST_SECONDS = 0.1


def best_seconds(threads: int, job: Callable[[], object]) -> float:
    ipctk.set_num_threads(threads)
    times: list[float] = []
    while sum(times) < LEAST_SECONDS:
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def first_impact(mesh: Any, start: np.ndarray, end: np.ndarray, gap: float) -> object:
    return ipctk.compute_collision_free_stepsize(
        mesh, start, end, gap, ipctk.LBVH(), ipctk.AdditiveCCD()
    )


class Scene:
    """One step of a mesh, in the array layout that ipctk takes without a copy."""

    def __init__(self, folder: Path) -> None:
        start, end = (meshio.read(folder / name) for name in ("start.ply", "end.ply"))
        self.start = np.asfortranarray(start.points, dtype=np.float64)
        self.end = np.asfortranarray(end.points, dtype=np.float64)
        faces = np.asfortranarray(start.cells_dict["triangle"], dtype=np.int32)
        self.mesh = ipctk.CollisionMesh(self.start, ipctk.edges(faces), faces)

    def candidates(self) -> Sized:
        candidates = ipctk.Candidates()
        candidates.build(self.mesh, self.start, self.end, 0, ipctk.LBVH())
        sized: Sized = candidates
        return sized

    def time_per_candidate(self, candidates: Sized) -> float:
        """Seconds of additive CCD per pair, on one thread."""

        def job() -> object:
            return ipctk.Candidates.compute_collision_free_stepsize(
                candidates, self.mesh, self.start, self.end, 0, ipctk.AdditiveCCD()
            )

        return best_seconds(1, job) / len(candidates)

    def step(self) -> object:
        return first_impact(self.mesh, self.start, self.end, 0)

    def has_intersections(self) -> bool:
        return bool(ipctk.has_intersections(self.mesh, self.start, ipctk.LBVH()))

    def time_step(self) -> float:
        return best_seconds(2, self.step)

    def time_check(self) -> float:
        return best_seconds(2, self.has_intersections)


def seconds_per_face(path: Path, threads: int) -> float:
    """The time of the first impacts of a file of steps (see versus/src/step.rs).

    As for this library, making the meshes is not timed.
    """
    steps = []
    total_faces = 0
    mesh, last_faces = None, None
    with path.open("rb") as file:

        def rows(count: int, dtype: str) -> np.ndarray:
            numbers = np.fromfile(file, dtype, 3 * count)
            return np.asfortranarray(numbers.reshape(count, 3))

        while header := file.read(16):
            vertex_count, face_count, gap = struct.unpack("<IId", header)
            start, end = rows(vertex_count, "<f8"), rows(vertex_count, "<f8")
            faces = rows(face_count, "<i4")
            if last_faces is None or not np.array_equal(faces, last_faces):
                mesh = ipctk.CollisionMesh(start, ipctk.edges(faces), faces)
            steps.append((mesh, start, end, gap))
            total_faces += face_count
            last_faces = faces

    def job() -> object:
        return [first_impact(*step) for step in steps]

    return best_seconds(threads, job) / total_faces


def own_peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def peaks_around_step(folder: Path) -> tuple[float, float]:
    ipctk.set_num_threads(2)
    scene = Scene(folder)
    before = own_peak_megabytes()
    scene.step()
    return before, own_peak_megabytes()


def peak_megabytes(folder: Path) -> tuple[float, float]:
    """The peak of a fresh process before and after one step. Linux only."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, mp_context=context) as pool:
        return pool.submit(peaks_around_step, folder).result()
