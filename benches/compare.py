"""Measure this library and ipctk in one run, and print the figures as Markdown.

    pip install -r benches/requirements.txt
    CCD_DATA=path/to/data python benches/compare.py --chart speedups.svg

The two take turns on each scene, and each figure is the best of all rounds.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import peer
import report
from figures import Figures

ROOT = Path(__file__).resolve().parent.parent
SCENES = ["cloth-funnel", "armadillo-rollers", "rod-twist", "cloth-ball"]
PARTS = ["pairs", "meshes", "memory"]


def build() -> str:
    """Compile the Rust benchmark and return its path."""
    command = ["cargo", "bench", "--features", "io,internals", "--bench", "measure"]
    command += ["--no-run", "--message-format", "json-render-diagnostics"]
    for line in output_lines(command):
        message = json.loads(line)
        if message.get("executable") and message["target"]["name"] == "measure":
            return str(message["executable"])
    sys.exit("error: cargo built no benchmark named measure")


def output_lines(command: list[str]) -> list[str]:
    result = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"error: {' '.join(command)} ended with status {result.returncode}")
    return result.stdout.splitlines()


def measure(data: Path, scenes: list[str], parts: list[str], rounds: int) -> Figures:
    figures = Figures()
    program = build()

    def ours(*arguments: str) -> None:
        print("measuring", *arguments, file=sys.stderr)
        for line in output_lines([program, "--json", "--repeats", "1", *arguments]):
            figures.add(**json.loads(line))

    for name in scenes:
        scene = peer.Scene(data / "scenes" / name)
        if "pairs" in parts:
            candidates = scene.candidates()
            figures.add(name, "ipctk candidates", len(candidates), "")
            for _ in range(rounds):
                seconds = scene.time_per_candidate(candidates)
                figures.add(name, "ipctk pair", seconds * 1e9, "ns")
                ours("touch", "parity", "unculled", "toi", "cubic", "--scene", name)
                ours("touching", "handcrafted")
            del candidates
            ours("stages", "--scene", name)
        if "meshes" in parts:
            for _ in range(rounds):
                figures.add(name, "ipctk step", scene.time_step() * 1e3, "ms")
                # On a tangled frame the peer stops at the first intersection.
                if not scene.has_intersections():
                    figures.add(name, "ipctk check", scene.time_check() * 1e3, "ms")
                ours("mesh", "--scene", name)
    if "pairs" in parts:
        ours("cubic", "stages", "slowest", "--no-scenes")
    if "memory" in parts:
        before, after = peer.peak_megabytes(data / "scenes" / "cloth-ball")
        figures.add("cloth-ball", "ipctk peak before the query", before, "MB")
        figures.add("cloth-ball", "ipctk peak memory", after, "MB")
        ours("memory")
        for _ in range(rounds):
            ours("tiled")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=SCENES)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    parser.add_argument("--chart", type=Path, help="draw the speed-ups to this SVG")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.chart and arguments.chart.suffix != ".svg":
        parser.error("--chart must end in .svg")
    if arguments.chart and set(arguments.parts) == {"memory"}:
        parser.error("--chart needs the part pairs or meshes")
    data = Path(os.environ.get("CCD_DATA", "")).resolve()
    if not (data / "scenes").is_dir():
        parser.error("CCD_DATA must name the data folder, which holds scenes/")
    # The Rust program runs from the crate's root.
    os.environ["CCD_DATA"] = str(data)

    figures = measure(data, arguments.scenes, arguments.parts, arguments.rounds)
    print(f"Beside ipctk {peer.VERSION}, best of {arguments.rounds}.\n")
    print(report.markdown(figures, arguments.scenes))
    if arguments.chart:
        action = "replacing" if arguments.chart.exists() else "writing"
        print(action, arguments.chart, file=sys.stderr)
        report.draw_chart(figures, arguments.scenes, arguments.chart)


if __name__ == "__main__":
    main()
