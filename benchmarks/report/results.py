"""Measurements, as rows of a tab-separated file."""

import math
from pathlib import Path
from typing import Iterable, NamedTuple


class Row(NamedTuple):
    implementation: str
    case: str
    variant: str
    median_us: str = "-"
    min_us: str = "-"
    runs: str = "0"
    error: str = "-"
    status: str = "FAILED"

    @property
    def time(self) -> float:
        """The median in microseconds, or infinity if the result was incorrect."""
        return float(self.median_us) if self.status == "ok" else math.inf


def read_rows(file: Path) -> list[Row]:
    lines = file.read_text().splitlines()
    return [Row(*line.split("\t")) for line in lines if not line.startswith("#")]


def group_times(rows: Iterable[Row], prefix: str) -> dict[str, list[float]]:
    """Returns the times by case, for the implementations whose names start with `prefix`."""
    case_times: dict[str, list[float]] = {}
    for row in rows:
        if row.implementation.startswith(prefix):
            case_times.setdefault(row.case, []).append(row.time)
    return case_times


def get_min_times(rows: Iterable[Row], prefix: str = "") -> dict[str, float]:
    """Returns each case's minimum time. Baselines are scored by their best flags and form."""
    return {case: min(case_times) for case, case_times in group_times(rows, prefix).items()}


def get_max_times(rows: Iterable[Row], prefix: str) -> dict[str, float]:
    """Returns each case's maximum time: Loopgrid's mapping should not depend on the form."""
    return {case: max(case_times) for case, case_times in group_times(rows, prefix).items()}
