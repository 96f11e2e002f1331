"""Tables and a chart of the figures, against the project's targets."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from figures import Figures, mean

PAIR = "ipctk pair"
STEP = "ipctk step"


@dataclass(frozen=True)
class Speedup:
    """How many times faster `ours` is than `other`, on each scene."""

    label: str
    other: str
    ours: str
    target: float | None = None
    # Otherwise the target is for the geometric mean.
    on_each_scene: bool = False

    def ratios(self, figures: Figures, scenes: list[str]) -> dict[str, float]:
        return figures.ratios(self.other, self.ours, scenes)


OVER_PEER = [
    Speedup("Touch, single calls", PAIR, "touch", 8),
    Speedup("Touch, single calls, indexed", PAIR, "touch, indexed", 8),
    Speedup("Touch, batch", PAIR, "touch batch", 16),
    Speedup("Touch, batch, indexed", PAIR, "touch batch, indexed", 16),
    Speedup("Parity, single calls", PAIR, "parity"),
    Speedup("Time of impact", PAIR, "toi", 6),
    Speedup("Time of impact, gap", PAIR, "toi, gap", 4),
    Speedup("Time of impact, batch", PAIR, "toi batch", 6),
    Speedup("Time of impact, batch, gap", PAIR, "toi batch, gap", 4),
    Speedup("Mesh: first impact", STEP, "first impact, 2 threads", 50),
    Speedup("Mesh: first impact, gap", STEP, "first impact, gap, 2 threads", 5),
    Speedup("Mesh: all impacts", STEP, "all impacts, 2 threads", 25),
    Speedup("Mesh: self-intersections", "ipctk check", "check, 2 threads", 12),
]
OVER_OTHERS = [
    Speedup("Parity over touch", "touch", "parity", 1 / 1.5),
    Speedup("vertex_face over cubic", "cubic, vf", "touch, vf", 1, on_each_scene=True),
    Speedup("edge_edge over cubic", "cubic, ee", "touch, ee", 1, on_each_scene=True),
    Speedup(
        "point_triangle over cubic", "cubic, vf", "parity, vf", 1, on_each_scene=True
    ),
    Speedup(
        "segment_segment over cubic", "cubic, ee", "parity, ee", 1, on_each_scene=True
    ),
    Speedup("Batch over cubic", "cubic", "touch batch", 1, on_each_scene=True),
    Speedup("Batch time over reading time", "touch batch", "read"),
    Speedup("The same, indexed", "touch batch, indexed", "read, indexed"),
]
# Subject, metric, and the most that it may cost in the peer's times per candidate.
COSTS = [
    ("handcrafted", "touch", 2),
    ("touching", "toi", 3),
    ("touching", "toi, gap", 10),
    ("touching", "toi, gap, start outside it", 10),
]
# Subject, metric, and its limit in microseconds.
LIMITS = [
    ("reported.csv", "slowest toi", 1_000),
    ("generated.csv", "slowest touch", 100_000),
    ("generated.csv", "slowest parity", 100_000),
    ("generated.csv", "slowest toi", 250_000),
]


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def table(title: str, header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    rule = ["---"] + ["---:"] * (len(header) - 1)
    lines = ["| " + " | ".join(row) + " |\n" for row in [header, rule, *rows]]
    return f"## {title}\n\n{''.join(lines)}\n"


def speedup_table(
    title: str, speedups: list[Speedup], figures: Figures, scenes: list[str]
) -> str:
    rows = []
    for speedup in speedups:
        if ratios := speedup.ratios(figures, scenes):
            row = [speedup.label, *(number(ratios.get(scene)) for scene in scenes)]
            row.append(number(mean(ratios)))
            judged = min(ratios.values()) if speedup.on_each_scene else mean(ratios)
            if speedup.target is None:
                row += ["", ""]
            else:
                scope = " on each" if speedup.on_each_scene else ""
                row += [f"≥ {speedup.target:.2g}{scope}"]
                row += [verdict(judged >= speedup.target)]
            rows.append(row)
    return table(title, ["", *scenes, "Geometric mean", "Target", ""], rows)


def other_targets_table(figures: Figures, scenes: list[str]) -> str:
    rows = []

    def at_most(label: str, value: float, limit: float) -> None:
        target = f"≤ {number(limit)}"
        rows.append([label, number(value), target, verdict(value <= limit)])

    for subject, metric, cost in COSTS:
        for value in figures.of(metric, [subject]).values():
            label = f"{subject}: {metric}, in the peer's times per candidate"
            at_most(label, value / mean(figures.of(PAIR, scenes)), cost)
    for subject, metric, limit in LIMITS:
        for value in figures.of(metric, [subject]).values():
            at_most(f"{subject}: {metric} (us)", value, limit)
    ball = ["cloth-ball"]
    for value in figures.ratios("peak memory", "ipctk peak memory", ball).values():
        at_most("cloth-ball: peak memory over the peer's", value, 0.5)
    for query in ("first impact", "all impacts"):
        gains = figures.ratios(f"{query}, 1 thread", f"{query}, 2 threads", ball)
        for value in gains.values():
            label = f"cloth-ball: {query}, 2 threads over 1"
            rows.append([label, number(value), "≥ 1.7", verdict(value >= 1.7)])
    return table("Other targets", ["", "Measured", "Target", ""], rows)


def figure_table(title: str, figures: Figures, belongs: Callable[[str], bool]) -> str:
    """The chosen metrics as rows, with a column for each subject that has one."""
    metrics = [metric for metric in figures.values if belongs(metric)]
    subjects = list(dict.fromkeys(s for m in metrics for s in figures.values[m]))
    rows = []
    for metric in metrics:
        unit = figures.units[metric]
        cells = [number(figures.values[metric].get(s)) for s in subjects]
        rows.append([f"{metric} ({unit})" if unit else metric, *cells])
    return table(title, ["", *subjects], rows)


def topic(metric: str, unit: str) -> str:
    if metric.startswith("stage of"):
        return "Share of the queries that each stage settles"
    if metric.startswith(("cubic ", "queries")):
        return "Errors of the cubic solver, by tolerance"
    if unit == "us" or metric.startswith("line of"):
        return "Hard cases"
    titles = {"ns": "Time per pair, 1 thread", "ms": "Whole meshes", "MB": "Memory"}
    return titles.get(unit, "Workloads")


def markdown(figures: Figures, scenes: list[str]) -> str:
    text = speedup_table("Times faster than ipctk", OVER_PEER, figures, scenes)
    text += speedup_table("Other speed ratios", OVER_OTHERS, figures, scenes)
    text += other_targets_table(figures, scenes)
    topics = {metric: topic(metric, unit) for metric, unit in figures.units.items()}
    for title in dict.fromkeys(topics.values()):
        metrics = {metric for metric in topics if topics[metric] == title}
        text += figure_table(title, figures, metrics.__contains__)
    return text.rstrip()


def draw_chart(figures: Figures, scenes: list[str], path: Path) -> None:
    """A bar for each geometric mean over the peer, and a mark for each scene."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import FormatStrFormatter

    rows = {s.label: r for s in OVER_PEER if (r := s.ratios(figures, scenes))}
    figure = Figure(figsize=(8, 1.4 + 0.32 * len(rows)), layout="constrained")
    axes = figure.subplots()
    labels = [f"{label}: {number(mean(r))}×" for label, r in rows.items()]
    lengths = [mean(ratios) - 1 for ratios in rows.values()]
    axes.barh(labels, lengths, left=1, color="#c6d9ec", label="geometric mean")
    for scene, marker in zip(scenes, "osD^", strict=False):
        places = [(r[scene], i) for i, r in enumerate(rows.values()) if scene in r]
        across, down = [x for x, _ in places], [y for _, y in places]
        axes.scatter(across, down, s=18, marker=marker, label=scene, zorder=2)
    axes.set_xscale("log")
    every_ratio = [ratio for ratios in rows.values() for ratio in ratios.values()]
    axes.set_xlim(min(1, min(every_ratio) / 1.2), max(10, max(every_ratio) * 1.2))
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g×"))
    axes.set_xlabel("Times faster than ipctk (pairs on 1 thread, meshes on 2)")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize=9)
    figure.savefig(path, metadata={"Date": None})
