"""Parses a test's expectations for each directive, and checks them against a trace."""

import math
import operator
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

DIRECTIVE = re.compile(r"^\s*#\s*pragma\s")
COMPUTE = re.compile(r"\b(loopgrid|acc\s+(parallel|kernels))\b")
DATA = re.compile(r"\bacc\s+(data|enter|exit|update|serial)\b")
EXPECT_COMMENT = re.compile(r"// expect: (.*)")
TRACE = re.compile(r"loopgrid: (launch|copy) (.+?):(\d+) (.*)")
BOUND = re.compile(r"(launches|nests|in|out|dimensions)(=|<=|>=)(\d+)")
RELATIONS = {"=": operator.eq, "<=": operator.le, ">=": operator.ge}


@dataclass
class Site:
    """A directive's expectations. They cover trace lines from `line` to the file's next site."""

    file: str
    line: int
    expectations: list[str]


@dataclass
class Launch:
    line: int
    device: str
    extents: list[int]  # threads along x, y and z
    variant: str

    @property
    def is_parallel(self) -> bool:
        return math.prod(self.extents) > 1


@dataclass
class Events:
    launches: list[Launch] = field(default_factory=list)
    copied_bytes: dict[str, int] = field(default_factory=lambda: {"device": 0, "host": 0})


def read_sites(source: Path) -> Iterator[Site]:
    lines = enumerate(source.read_text().splitlines(), 1)
    for number, text in lines:
        while text.endswith("\\"):
            text = text[:-1] + next(lines)[1]
        if comment := EXPECT_COMMENT.search(text):
            yield Site(source.name, number, comment[1].split())
        elif DIRECTIVE.search(text) and COMPUTE.search(text):
            yield Site(source.name, number, ["parallel"])
        elif DIRECTIVE.search(text) and DATA.search(text):
            yield Site(source.name, number, ["any"])


def group_events_by_site(sites: list[Site], trace: str) -> list[Events]:
    events = [Events() for _ in sites]
    for kind, file, line, attributes in TRACE.findall(trace):
        name = Path(file).name
        preceding = [
            i for i, site in enumerate(sites) if site.file == name and site.line <= int(line)]
        if not preceding:
            continue
        fields = dict(re.findall(r"(\w+)=(\S+)", attributes))
        if kind == "copy":
            events[preceding[-1]].copied_bytes[fields["to"]] += int(fields["bytes"])
        else:
            shape = zip(fields["grid"].split(","), fields["block"].split(","))
            extents = [int(blocks) * int(threads) for blocks, threads in shape]
            launch = Launch(int(line), fields["device"], extents, fields.get("variant", ""))
            events[preceding[-1]].launches.append(launch)
    return events


def count_events(events: Events, device: str) -> dict[str, int]:
    """Returns the counts for `device`. Copies and dimensions are omitted for the CPU."""
    launches = [launch for launch in events.launches if launch.device == device]
    counts = {"launches": len(launches), "nests": len({x.line for x in launches if x.is_parallel})}
    if device != "cpu":
        counts["in"], counts["out"] = events.copied_bytes["device"], events.copied_bytes["host"]
        counts["dimensions"] = max((sum(n > 1 for n in x.extents) for x in launches), default=0)
    return counts


def is_satisfied(expectation: str, events: Events, device: str) -> bool:
    if bound := BOUND.fullmatch(expectation):
        value = count_events(events, device).get(bound[1])
        return value is None or RELATIONS[bound[2]](value, int(bound[3]))
    if expectation.startswith("variant="):
        return device == "cpu" or expectation in {f"variant={x.variant}" for x in events.launches}
    used = {launch.device for launch in events.launches}
    used_in_parallel = {launch.device for launch in events.launches if launch.is_parallel}
    return {
        "parallel": used_in_parallel == {device},
        "launched": used == {device},
        "on-cpu": used_in_parallel == {"cpu"},
        "parallel-or-cpu": bool(used_in_parallel),
        "serial": not used_in_parallel,
        "any": True,
    }[expectation]


def check_trace(sites: list[Site], trace: str, device: str) -> Iterator[str]:
    for site, events in zip(sites, group_events_by_site(sites, trace)):
        for expectation in site.expectations:
            if not is_satisfied(expectation, events, device):
                observed = sorted({f"{x.device} {x.extents}" for x in events.launches})
                yield (
                    f"{site.file}:{site.line}: expected '{expectation}', "
                    f"but observed {count_events(events, device)} with threads {observed[:4]}"
                )
