#!/usr/bin/env python3
"""Runs the benchmarks that benchmarks/build wrote to this directory, and prints their tables.

The exit status is 0 when every result is correct and every goal is met.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator

import chart
import tables
from results import Row, read_rows

PACK_DIRECTORY = Path(__file__).resolve().parent
TABLES = {"core": tables.report_core, "varied": tables.report_varied, "cpu": tables.report_cpu,
          "sweep": tables.report_sweep, "compile": tables.report_compile_times}

# Each implementation's program and LOOPGRID_DEVICE, where "gpu" is the one named by --device.
IMPLEMENTATIONS = {
    "core-cuda": ("core-cuda", "gpu"),
    "core-cudalib": ("core-cudalib", "gpu"),
    "core-openacc": ("core-openacc", "gpu"),
    "core-one-line": ("core-one-line", "gpu"),
    "varied-cuda": ("varied-cuda", "gpu"),
    "varied-one-line": ("varied-one-line", "gpu"),
    "cpu-openmp": ("cpu-openmp", "cpu"),
    "cpu-one-line": ("cpu-one-line", "cpu"),
    "sweep-serial": ("sweep-serial", "cpu"),
    "sweep-cpu": ("sweep", "cpu"),
    "sweep-gpu": ("sweep", "gpu"),
    "sweep-auto": ("sweep", "auto"),
}
# Without their directives a case's variants are the same code, and transfers have no nest.
REWRITTEN = ("core-one-line", "cpu-openmp", "cpu-one-line")


def list_entries(name: str, program: Path, pattern: str) -> list[str]:
    listed = subprocess.check_output([program], text=True).split()
    cases = {entry: entry.split("/")[0] for entry in listed}
    selected = [entry for entry in listed if re.fullmatch(pattern, cases[entry])]
    if name in REWRITTEN:
        selected = list({cases[e]: e for e in selected
                         if cases[e] not in tables.TRANSFERS}.values())
    return selected


def measure_implementation(name: str, options: argparse.Namespace) -> Iterator[Row]:
    """Yields the rows of `name`. If an entry crashes, it fails and a new process runs the rest."""
    file, device = IMPLEMENTATIONS[name]
    program = PACK_DIRECTORY / "bin" / file
    environment = {**os.environ, "LOOPGRID_DEVICE": options.device if device == "gpu" else device}
    pending = list_entries(name, program, options.cases)
    while pending:
        result = subprocess.run([program, *pending], env=environment, stdout=subprocess.PIPE,
                                text=True)
        rows = [Row(name, *line.split("\t")) for line in result.stdout.splitlines()]
        yield from rows
        finished = {key for row in rows for key in (row.case, f"{row.case}/{row.variant}")}
        pending = [entry for entry in pending if entry not in finished]
        if result.returncode:
            case, _, variant = (pending.pop(0) if pending else "exit").partition("/")
            yield Row(name, case, variant)


def run_suites(options: argparse.Namespace) -> Iterator[Row]:
    nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
    libraries = [str(PACK_DIRECTORY / "lib"), str(nvcc.parents[1] / "lib64"),
                 os.getenv("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, libraries))
    for name, (file, _) in IMPLEMENTATIONS.items():
        if re.match(options.only, name) and (PACK_DIRECTORY / "bin" / file).exists():
            start = time.monotonic()
            yield from measure_implementation(name, options)
            print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    if re.match(options.only, "compile") and (PACK_DIRECTORY / "compile.tsv").exists():
        yield from read_rows(PACK_DIRECTORY / "compile.tsv")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help="such as core, or one program: core-openacc")
    parser.add_argument("--cases", default=".*", help="a regular expression for whole names")
    parser.add_argument("--device", default="nvidia", help="Loopgrid's name for the GPU")
    parser.add_argument("--save", type=Path, help="write the measurements to this file")
    parser.add_argument("--load", type=Path, help="read the measurements instead of running")
    parser.add_argument("--chart", type=Path, help="draw the core suite in this SVG file")
    options = parser.parse_args()
    options.only = "|".join(map(re.escape, options.suites))

    rows = read_rows(options.load) if options.load else list(run_suites(options))
    if options.save:
        lines = ["# " + "\t".join(Row._fields), *map("\t".join, rows)]
        options.save.write_text("\n".join(lines) + "\n")
    if options.chart:
        options.chart.write_text(chart.draw_chart(rows))
    by_suite = {s: [row for row in rows if row.implementation.startswith(s)] for s in TABLES}
    goals_met = [TABLES[suite](suite_rows) for suite, suite_rows in by_suite.items() if suite_rows]
    failed_rows = [row for row in rows if row.status != "ok"]
    for row in failed_rows:
        print(f"{row.status}: {row.implementation} {row.case} {row.variant}, error {row.error}")
    return 0 if goals_met and all(goals_met) and not failed_rows else 1


if __name__ == "__main__":
    sys.exit(main())
