"""Measure this library, its last release and ipctk in one run, and print Markdown.

    pip install -r benches/requirements.txt
    CCD_DATA=path/to/data python benches/versus.py stress replay large bodies

`benches/versus/cargo run --release -- --help` describes the sections. The three take
turns, and each figure is the least of all rounds.
"""

import argparse
import json
import os
import sys
from pathlib import Path

import peer
from compare import ROOT, output_lines
from figures import Figures
from report import number, table

PROGRAM = [str(ROOT / "benches/versus/cargo"), "run", "--release", "--quiet", "--"]
CONTESTANTS = ["today", "release", "ipctk"]
PLAIN_CLOTH = "wavy"

# Each subject's metrics, without the contestant, in the order of their measurement.
Rows = dict[str, dict[str, str]]


def measure(arguments: list[str], rounds: int) -> tuple[Figures, Rows]:
    figures = Figures()
    rows: Rows = {}
    for _ in range(rounds):
        print("measuring", *arguments, file=sys.stderr)
        for line in output_lines([*PROGRAM, "--json", *arguments]):
            figure = json.loads(line)
            if "steps" in figure:
                steps, threads = Path(figure.pop("steps")), figure.pop("threads")
                figure["value"] = peer.seconds_per_face(steps, threads) * 1e6
                figure["metric"] += ", ipctk"
            metric, _, contestant = figure["metric"].rpartition(", ")
            if contestant not in CONTESTANTS:
                # A count, on which the contestants agree.
                metric = figure["metric"]
                figure["metric"] += ", today"
            figures.add(**figure)
            rows.setdefault(figure["subject"], {})[metric] = figure["unit"]
    return figures, rows


def markdown(title: str, figures: Figures, rows: Rows) -> str:
    def value(subject: str, metric: str, contestant: str) -> float | None:
        return figures.of(f"{metric}, {contestant}", [subject]).get(subject)

    def ratio(above: float | None, below: float | None) -> float | None:
        return above / below if above and below else None

    lines = []
    for subject, metrics in rows.items():
        for metric, unit in metrics.items():
            today, release, ipctk = (value(subject, metric, c) for c in CONTESTANTS)
            plain = value(PLAIN_CLOTH, metric, "today")
            ratios = [ratio(release, today), ratio(ipctk, today), ratio(today, plain)]
            cells = map(number, [today, release, ipctk, *ratios])
            lines.append([subject, metric, unit, *cells])
    header = ["Scene", "Figure", "Unit", "Today", "Release", "ipctk"]
    header += ["Release / today", "ipctk / today", "Today / plain cloth"]
    used = [i for i in range(len(header)) if any(line[i] != "-" for line in lines)]
    header, *lines = ([line[i] for i in used] for line in [header, *lines])
    return table(title, header, lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="+")
    parser.add_argument("--scenes", nargs="+", default=[], help="default: all")
    parser.add_argument("--faces", nargs="+", default=[], help="sizes to generate")
    parser.add_argument("--rounds", type=int, default=1, help="default: 1")
    parser.add_argument(
        "--today-only", action="store_true", help="leave the release out of stress"
    )
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if "CCD_DATA" in os.environ:
        # The Rust program runs from the crate's root.
        os.environ["CCD_DATA"] = str(Path(os.environ["CCD_DATA"]).resolve())

    options = [f"--scene={scene}" for scene in arguments.scenes]
    options += [f"--faces={faces}" for faces in arguments.faces]
    options += ["--today-only"] * arguments.today_only
    print(f"Beside ipctk {peer.VERSION}, best of {arguments.rounds}.\n")
    for section in arguments.sections:
        figures, rows = measure([section, *options], arguments.rounds)
        print(markdown(section, figures, rows), end="", flush=True)


if __name__ == "__main__":
    main()
