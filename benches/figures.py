"""The figures of one run."""

from statistics import geometric_mean


class Figures:
    """Values by metric and subject. Of a repeated measurement the least is kept."""

    def __init__(self) -> None:
        self.values: dict[str, dict[str, float]] = {}
        self.units: dict[str, str] = {}

    def add(self, subject: str, metric: str, value: float, unit: str) -> None:
        by_subject = self.values.setdefault(metric, {})
        by_subject[subject] = min(value, by_subject.get(subject, value))
        self.units[metric] = unit

    def of(self, metric: str, subjects: list[str]) -> dict[str, float]:
        """The metric on those of the subjects that have it."""
        known = self.values.get(metric, {})
        return {subject: known[subject] for subject in subjects if subject in known}

    def ratios(self, above: str, below: str, subjects: list[str]) -> dict[str, float]:
        top, bottom = self.of(above, subjects), self.of(below, subjects)
        return {name: top[name] / bottom[name] for name in top if name in bottom}


def mean(values: dict[str, float]) -> float:
    return geometric_mean(values.values())
