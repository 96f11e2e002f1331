"""What a scene's calls cost from Python and from C, as a multiple of the same calls from Rust.

A cloth of float32 rests on a wavy scripted sheet, which sways under it. The languages take turns,
and each figure is the median of the rounds' ratios.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from copy import copy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from exact_ccd import Body, ContactSet, Scene
from numpy.typing import NDArray

Array = NDArray[Any]
# Makes a call, and gives its seconds and the size of its answer.
Timer = Callable[[str], tuple[float, int]]

CALLS = "recipe", "resolve", "contacts", "impacts", "first_impact", "casts"
SUBSTEPS = 8
CRATE = Path(__file__).parent.parent


def workload(side: int) -> tuple[Array, Array]:
    """Frames of the sheet and then the cloth: at rest, pressed two ways, and passing through."""
    u, v = 0.025 * np.indices((side, side)).reshape(2, -1)
    layers = [(u, v, 0), (u + 0.011, v + 0.007, 0.005)]
    rest = np.vstack(
        [
            np.column_stack([x, y, z + 0.02 * np.sin(6 * x) * np.cos(5 * y)])
            for x, y, z in layers
        ]
    )
    down = np.outer(np.repeat([0, 1], side * side), [0, 0, -1])
    pressed = [rest + 0.003 * down + [sway, 0, 0] for sway in (0.001, -0.001)]
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    squares = corner + [0, side, side + 1, 0, side + 1, 1]
    frames = np.array([rest, *pressed, rest + 0.05 * down], np.float32)
    return frames, squares.reshape(-1, 3).astype(np.uint32)


class InPython:
    """The calls of examples/timed_scene.rs."""

    def __init__(self, frames: Array, triangles: Array) -> None:
        self.frames, self.count, self.round = frames, frames.shape[1] // 2, 0
        sheet, cloth = np.split(frames[0], 2)
        self.still, self.contacts = Scene(np.float32), ContactSet()
        self.body = self.still.insert(Body.scripted(sheet, triangles))
        self.cloth = self.still.insert(
            Body.deformable(cloth, triangles, radius=0.004, friction=0.3)
        )
        self.solved, self.resolved = copy(self.still), copy(self.still)
        self.contacts.place(self.body, 0)
        self.contacts.place(self.cloth, self.count)
        self.above = cloth + np.array([0.01, 0.005, 0], np.float32)
        self.above[:, 2] = 1

    def __call__(self, call: str) -> tuple[float, int]:
        x = self.frames[1 + self.round % 2].copy()
        self.round += 1
        began = time.perf_counter()
        size = self.run(call, x)
        return time.perf_counter() - began, size

    def run(self, call: str, x: Array) -> int:
        contacts, through = self.contacts, self.frames[3, self.count :]
        if call == "recipe":
            contacts.set_targets(self.solved, x)
            contacts.update(self.solved)
            for substep in range(1, SUBSTEPS + 1):
                contacts.project(x, self.frames[0], substep / SUBSTEPS)
            sweeps = contacts.resolve(self.solved, x).stats.sweeps
            return sweeps + len(contacts.corrections())
        if call == "resolve":
            self.resolved.set_target(self.body, x[: self.count])
            self.resolved.set_target(self.cloth, x[self.count :])
            report = self.resolved.resolve()
            self.resolved.positions(self.cloth)
            return report.stats.repulsions
        if call == "casts":
            return int(
                np.count_nonzero(self.still.casts(self.above, through).body >= 0)
            )
        self.still.set_target(self.cloth, through)
        if call == "first_impact":
            return self.still.first_impact() is not None
        return len(
            self.still.impacts() if call == "impacts" else self.still.contacts(0.0)
        )


def ask(program: subprocess.Popen[str], call: str) -> tuple[float, int]:
    assert program.stdin and program.stdout
    print(call, file=program.stdin, flush=True)
    seconds, size = program.stdout.readline().split()
    return float(seconds), int(size)


def commands(folder: str, prefix: Path | None) -> dict[str, list[str]]:
    cargo = ["cargo", "run", "--quiet", "--release", "--locked", "--example"]
    found = {"Rust": [*cargo, "timed_scene", folder]}
    if prefix:
        source, program = CRATE.parent / "c/benches/timed.c", f"{folder}/timed"
        paths = f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"
        subprocess.run(
            ["cc", "-O2", source, *paths, "-lexact_ccd", "-o", program], check=True
        )
        found |= {"C": [program, folder, "12"], "C, strided": [program, folder, "40"]}
    return found


def measure(side: int, rounds: int, prefix: Path | None) -> None:
    frames, triangles = workload(side)
    with TemporaryDirectory() as folder, ExitStack() as programs:
        frames.tofile(f"{folder}/frames")
        triangles.tofile(f"{folder}/triangles")
        timers: dict[str, Timer] = {}
        for name, command in commands(folder, prefix).items():
            pipe = subprocess.PIPE
            program = subprocess.Popen(
                command, cwd=CRATE, stdin=pipe, stdout=pipe, text=True
            )
            timers[name] = partial(ask, programs.enter_context(program))
        timers["Python"] = InPython(frames, triangles)

        print(
            f"\n| {side**2} vertices | {' | '.join(timers)} |\n|---|{'--:|' * len(timers)}"
        )
        for call in CALLS:
            results = [
                [timer(call) for timer in timers.values()] for _ in range(rounds)
            ]
            seconds, sizes = np.moveaxis(np.array(results), 2, 0)
            assert (sizes == sizes[:, :1]).all(), f"the answers to {call} differ"
            ratios = np.median(seconds[:, 1:] / seconds[:, :1], 0)
            cells = " | ".join(f"{ratio:.2f}" for ratio in ratios)
            print(
                f"| {call} | {1e3 * np.median(seconds[:, 0]):.2f} ms | {cells} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--sides", type=int, nargs="+", default=[16, 32, 64])
    parser.add_argument(
        "--c", type=Path, metavar="PREFIX", help="of the installed C library"
    )
    given = parser.parse_args()
    for side in given.sides:
        measure(side, given.rounds, given.c and given.c.resolve())


if __name__ == "__main__":
    main()
