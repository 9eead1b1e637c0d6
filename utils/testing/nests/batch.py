"""Builds many nests into one program, and runs it on each device under each variant."""

import hashlib
import os
import re
import subprocess
import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from cases import RACE_MESSAGE, GPU_DRIVERS
from nests.tree import Nest

TIMEOUT_SECONDS = 150
RUN_CPU_SECONDS = 30  # for one run on the CPU or a simulator
INPUTS = Path(__file__).resolve().parents[3] / "test/random/Inputs"
SANITIZERS = "signed-integer-overflow,float-cast-overflow,shift,integer-divide-by-zero"
SERIAL_FLAGS = ["-fsanitize-coverage=func,trace-loads,trace-stores", f"-fsanitize={SANITIZERS}",
                f"-fsanitize-trap={SANITIZERS}", "-D_GLIBCXX_ASSERTIONS"]
RESULT = re.compile(r"^(agrees|invalid|differs): (.*)\n", re.MULTILINE)
LAUNCH = re.compile(r"launch \S+ device=(\w+) grid=(\S+) block=(\S+) variant=(\S+)")
LAUNCH_OVERRIDES = [
    "LOOPGRID_THREADS=96", "LOOPGRID_THREADS=32", "LOOPGRID_THREADS=7", "LOOPGRID_BLOCKS=5",
    "LOOPGRID_MAX_BLOCKS=2", "LOOPGRID_MAX_THREADS=100", "LOOPGRID_BLOCKS=1"]


@dataclass(frozen=True)
class Failure:
    nest: int
    error: str
    run: int = 0
    settings: list[str] = field(default_factory=list)  # empty if the nest failed to compile

    @property
    def signature(self) -> str:
        return re.sub(r"'.*'|-?\b(nan|inf)\b|\b[a-z]\d+|[^a-z ]", "",
                      self.error.splitlines()[0])[:60]


@dataclass
class Outcome:
    """The results of one batch. The sets contain nest indices."""

    failures: dict[int, Failure] = field(default_factory=dict)
    compared: set[int] = field(default_factory=set)
    parallel: dict[str, set[int]] = field(default_factory=dict)  # by device
    counts: Counter[str] = field(default_factory=Counter)


def write_source(nests: dict[int, Nest], file: Path) -> None:
    name = file.stem
    table = ", ".join(f"{name}{number}" if number in nests else "0"
                      for number in range(max(nests) + 1))
    functions = [
        nest.render_source(f"{name}{number}", name == "serial") for number, nest in nests.items()]
    file.write_text("\n".join(['#include "nests.h"', *functions,
                               f"Nest *const {name}Nests[] = {{{table}}};\n"]))


class Builder:
    """Builds programs from the harness and the precompiled headers in `cache_directory`."""

    def __init__(self, cache_directory: Path):
        self.cache_directory, self.lock = cache_directory, threading.Lock()
        self.harness, self.headers = cache_directory / "harness.o", set[Path]()
        cache_directory.mkdir(parents=True, exist_ok=True)
        subprocess.run(["clang", "-O2", "-c", INPUTS / "harness.c", f"-I{INPUTS}/../../run/Inputs",
                        "-o", self.harness], check=True)

    def prepare_command(self, nests: dict[int, Nest], source: Path, flags: list[str]) -> list[str]:
        """Writes `nests` to `source` plus a suffix, and returns the command that compiles it."""
        is_cpp, is_serial = has_cpp(nests), source.name == "serial"
        source = source.with_suffix(".cpp" if is_cpp else ".c")
        write_source(nests, source)
        command = [("clang", "clang++")[is_cpp] if is_serial else get_driver(nests), "-w",
                   f"-I{INPUTS}", *flags]
        if is_cpp:
            command.append("-std=c++23")
            command += ["-include-pch", str(self.precompile_header(command))]
        return [*command, "-c", source.name]

    def precompile_header(self, command: list[str]) -> Path:
        header = self.cache_directory / f"{hashlib.sha1(str(command).encode()).hexdigest()}.pch"
        with self.lock:
            if header not in self.headers:
                subprocess.run([*command, "-x", "c++-header", INPUTS / "nests.h", "-o", header,
                                "-fpch-instantiate-templates"], check=True)
                self.headers.add(header)
        return header

    def compile_tested(self, nests: dict[int, Nest], directory: Path, flags: list[str]) -> str:
        """Returns the compiler's errors, or an empty string."""
        command = [*self.prepare_command(nests, directory / "tested", flags),
                   "-fno-crash-diagnostics", "-fverify-intermediate-code"]
        try:
            result = subprocess.run(command, cwd=directory, capture_output=True, errors="replace",
                                    timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return "the compiler timed out"
        if not result.returncode:
            return ""
        errors = re.findall(r"error: (?!clang frontend).*", result.stderr)
        return "\n".join([*errors[:1], "the compiler failed", result.stderr])

    def build_program(self, nests: dict[int, Nest], directory: Path,
                      flags: list[str]) -> list[Failure]:
        """Writes `program` and `runs` to `directory`, omitting nests that do not compile."""

        def bisect_compile_failures(subset: dict[int, Nest]) -> list[Failure]:
            error, items = self.compile_tested(subset, directory, flags), list(subset.items())
            if not error or len(items) == 1:
                return [Failure(items[0][0], error)] * bool(error)
            found = [failure for half in (items[::2], items[1::2])
                     for failure in bisect_compile_failures(dict(half))]
            return found or [Failure(number, error) for number in subset]

        directory.mkdir(parents=True, exist_ok=True)
        failures = bisect_compile_failures(nests)
        nests = {n: nest for n, nest in nests.items() if all(f.nest != n for f in failures)}
        (directory / "runs").write_text("".join(
            f"{number} {run}\n" for number, nest in nests.items() for run in nest.describe_runs()))
        if not nests:
            return failures
        if failures:
            self.compile_tested(nests, directory, flags)
        # The linker keeps the first copy of an inline function, which must be instrumented.
        link = [get_driver(nests), "-w", *flags, "serial.o", "tested.o", str(self.harness), "-o",
                "program"]
        for command in (self.prepare_command(nests, directory / "serial", SERIAL_FLAGS), link):
            subprocess.run(command, cwd=directory, check=True)
        return failures


def has_cpp(nests: dict[int, Nest]) -> bool:
    return any(nest.is_cpp for nest in nests.values())


def get_driver(nests: dict[int, Nest]) -> str:
    return "loopgrid-c++" if has_cpp(nests) else "loopgrid-cc"


class Runner:
    def __init__(self, directory: Path, launcher: list[str]):
        self.directory, self.launcher, self.outcome = directory, launcher, Outcome()
        self.lines = (directory / "runs").read_text().splitlines()
        self.nests = [int(line.split()[0]) for line in self.lines]

    def execute_runs(self, runs: list[int], settings: list[str]) -> list[tuple[str, str, str]]:
        """Returns each run's trace, status and detail, until a run terminates the program."""
        environment = {**os.environ, "LOOPGRID_TRACE": "1", "OMP_WAIT_POLICY": "passive"}
        environment.update(setting.partition("=")[::2] for setting in settings)
        # A GPU's driver may compile the kernels, and an emulator is slow.
        may_be_slow = self.launcher or environment["LOOPGRID_DEVICE"] in (*GPU_DRIVERS, "auto")
        command = [*self.launcher, "./program", "0" if may_be_slow else str(RUN_CPU_SECONDS)]
        with subprocess.Popen(command, cwd=self.directory, env=environment,
                              stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                              errors="replace") as program:
            try:
                log = program.communicate("\n".join(self.lines[run] for run in runs),
                                          TIMEOUT_SECONDS)[1]
            except subprocess.TimeoutExpired:
                program.kill()
                log = program.communicate()[1]
        *fields, rest = RESULT.split(log)
        found = list(zip(fields[::3], fields[1::3], fields[2::3]))
        if program.returncode:
            last_output = re.sub(r"loopgrid: (launch|copy|serial) .*\n", "", rest)
            found[len(runs) - 1:] = []
            found.append((rest, "terminated", f"status {program.returncode} {last_output}"))
        return found

    def test_runs(self, runs: list[int], settings: list[str]) -> dict[int, str]:
        """Returns the traces of the `runs` that match the serial build, and records failures."""
        traces = {}
        while runs := [run for run in runs if self.nests[run] not in self.outcome.failures]:
            results = self.execute_runs(runs, settings)
            for run, (trace, status, detail) in zip(runs, results):
                nest = self.nests[run]
                if warning := re.search(f"warning: .*(uninitialized|{RACE_MESSAGE}).*", trace):
                    status, detail = "warning", warning[0]
                if status == "agrees":
                    traces[run] = trace
                    self.record_match(nest, trace, detail)
                elif status == "invalid":
                    self.outcome.counts["runs skipped as " + detail] += 1
                else:
                    run_index, error = run - self.nests.index(nest), f"{status}: {detail}"
                    self.outcome.failures.setdefault(nest, Failure(nest, error, run_index,
                                                                   settings))
            runs = runs[len(results):]
        return traces

    def record_match(self, nest: int, trace: str, detail: str) -> None:
        self.outcome.counts["runs that agreed"] += 1
        if not detail.startswith("0 "):
            self.outcome.compared.add(nest)
        launches = {(device, variant) for device, grid, block, variant in LAUNCH.findall(trace)
                    if (grid, block) != ("1,1,1", "1,1,1")}
        for device, variant in launches:
            self.outcome.parallel.setdefault(device, set()).add(nest)
            self.outcome.counts[f"parallel runs of the form {variant}"] += 1

    def test_devices(self, devices: list[str], seed: int) -> Outcome:
        """Runs each variant on each device, then the default one with a launch override."""
        runs, random = list(range(len(self.lines))), Random(seed)
        for device in devices:
            common = [f"LOOPGRID_DEVICE={device}", f"OMP_NUM_THREADS={random.choice([2, 3, 5])}"]
            traces = self.test_runs(runs, [*common, "LOOPGRID_VARIANT=1"])
            runs = list(traces)
            variant_counts = {
                run: max(map(int, re.findall(r"variants=(\d+)", trace)), default=0)
                for run, trace in traces.items()}
            for variant in range(2, max(variant_counts.values(), default=0) + 1):
                self.test_runs([run for run in runs if variant_counts[run] >= variant],
                               [*common, f"LOOPGRID_VARIANT={variant}"])
            override = ("LOOPGRID_DEVICE=auto" if device == "cpu"
                        else random.choice(LAUNCH_OVERRIDES))
            self.test_runs(runs[random.randrange(2)::2], [*common, override])
        return self.outcome
