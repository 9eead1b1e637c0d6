"""Compares random nests with their serial builds, and shrinks those that fail."""

import argparse
import lzma
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from cases import SIMULATORS, add_device_options, parse_comma_list, resolve_devices_and_targets
from nests.batch import Builder, Failure, Outcome, Runner
from nests.patterns import generate_random_nest
from nests.shrink import shrink_nest
from nests.tree import SIZES, Nest

BATCH_SIZE = 50
# Loopgrid runs before Clang's optimizer and back end, which dominate the time of an optimized
# build. These flags give Loopgrid the IR of -O2, and compile its output as -O0 would.
O2_FRONTEND = "-O2" + "".join(f" -mllvm -{option}" for option in (
    "opt-bisect-limit=0", "opt-bisect-verbose=false", "fast-isel", "regalloc=fast",
    "optimize-regalloc=false"))
HAS_FMA = " fma " in Path("/proc/cpuinfo").read_text()
# Batches alternate between C and C++, so the length is odd.
OPTIMIZATION_FLAGS = [
    O2_FRONTEND, "-O2", "-O0", O2_FRONTEND + " -mfma" * HAS_FMA, "-O1", O2_FRONTEND + " -g", "-O0",
    O2_FRONTEND, O2_FRONTEND + " -mfma" * HAS_FMA, "-O3 -g", O2_FRONTEND]
PROGRESS_BATCHES = 10  # the number of batches between progress reports


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="the number of nests")
    parser.add_argument("--work", type=Path, required=True, help="the build directory")
    add_device_options(parser)
    parser.add_argument("--targets", type=parse_comma_list, help="targets to compile for")
    parser.add_argument("--flags", type=shlex.split, help="overrides the batches' -O levels")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--only", choices=["build", "run"], help="for a machine with no compiler")
    options = parser.parse_args()
    options.devices, options.targets = resolve_devices_and_targets(options)
    options.work = options.work.resolve()
    return options


def generate_nest(seed: int) -> Nest:
    return generate_random_nest(seed, is_cpp=seed // BATCH_SIZE % 2 == 1)


def pack_program(directory: Path) -> None:
    """Removes all but `runs` and the stripped, compressed program from `directory`."""
    if (program := directory / "program").exists():
        subprocess.run(["llvm-strip", program], check=True)
        (directory / "program.xz").write_bytes(lzma.compress(program.read_bytes(), preset=1))
    for file in directory.iterdir():
        if file.name not in ("runs", "program.xz"):
            file.unlink()


def unpack_program(directory: Path) -> None:
    if (archive := directory / "program.xz").exists():
        (directory / "program").write_bytes(lzma.decompress(archive.read_bytes()))
        (directory / "program").chmod(0o755)


class NestTester:
    def __init__(self, options: argparse.Namespace):
        self.options = options
        if options.only != "run":
            self.builder = Builder(options.work / "cache")

    def get_flags(self, seed: int) -> list[str]:
        level = OPTIMIZATION_FLAGS[seed // BATCH_SIZE % len(OPTIMIZATION_FLAGS)]
        if not set(self.options.targets) <= {"cpu", *SIMULATORS}:
            level = level.replace(O2_FRONTEND, "-O2")  # its options would reach the GPUs' back ends
        return [*(self.options.flags or level.split()),
                "-fplugin-arg-loopgrid-targets=" + ",".join(self.options.targets)]

    def test_batch(self, seeds: range) -> Outcome:
        options, directory = self.options, self.options.work / str(seeds.start)
        outcome, failures = Outcome(), []
        if options.only != "run":
            nests = {seed % BATCH_SIZE: generate_nest(seed) for seed in seeds}
            failures = self.builder.build_program(nests, directory, self.get_flags(seeds.start))
        if options.only == "build":
            pack_program(directory)
        else:
            unpack_program(directory)
            runner = Runner(directory, options.launcher)
            outcome = runner.test_devices(options.devices, seeds.start // BATCH_SIZE)
        outcome.failures.update({failure.nest: failure for failure in failures})
        for number, failure in outcome.failures.items():
            self.report_failure(seeds.start // BATCH_SIZE * BATCH_SIZE + number, failure)
        if not options.only:
            shutil.rmtree(directory)
        return outcome

    def report_failure(self, seed: int, failure: Failure) -> None:
        print(f"FAIL: nest {seed}:", *failure.settings, failure.error.splitlines()[0], flush=True)
        if self.options.no_shrink or self.options.only:
            return
        directory, flags = self.options.work / f"failure-{seed}", self.get_flags(seed)

        def find_first_failing(nests: list[Nest]) -> Nest | None:
            failures = self.builder.build_program(dict(enumerate(nests)), directory, flags)
            if failure.settings:
                runner = Runner(directory, self.options.launcher)
                runner.test_runs(list(range(len(runner.lines))), failure.settings)
                failures = list(runner.outcome.failures.values())
            matching = [each.nest for each in failures if each.signature == failure.signature]
            return nests[min(matching)] if matching else None

        nest = generate_nest(seed)
        nest = shrink_nest(replace(nest, runs=(nest.runs[failure.run],)), find_first_failing)
        find_first_failing([nest])
        sizes = [f"{name}={size}" for name, size in zip(SIZES, nest.runs[0].sizes)
                 if f" {name} = " in nest.render_source("nest")]
        print(nest.render_source("nest") + "with", *sizes, *flags)
        print("cd", shlex.quote(str(directory)), "&&", *failure.settings, "./program <runs",
              flush=True)


def main() -> int:
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tester = NestTester(options)
    end = options.first + options.count
    batches = [range(max(start, options.first), min(start + BATCH_SIZE, end))
               for start in range(options.first // BATCH_SIZE * BATCH_SIZE, end, BATCH_SIZE)]
    totals: Counter[str] = Counter()
    failed_count = tested_count = 0

    def print_totals() -> None:
        print(*(f"{totals[label]:8} {label}" for label in sorted(totals)), sep="\n")
        print(f"{failed_count} of {tested_count} nests failed", flush=True)

    try:
        outcomes = ThreadPoolExecutor(options.jobs).map(tester.test_batch, batches)
        for batch_count, (seeds, outcome) in enumerate(zip(batches, outcomes), 1):
            agreed = outcome.compared - set(outcome.failures)
            failed_count += len(outcome.failures)
            tested_count += len(seeds)
            totals += outcome.counts + Counter({"nests that agreed": len(agreed)})
            totals += Counter({f"nests that agreed in parallel on {device}": len(nests & agreed)
                               for device, nests in outcome.parallel.items()})
            if batch_count % PROGRESS_BATCHES == 0:
                print(f"before seed {seeds.stop}: {totals['nests that agreed']} nests agreed,",
                      f"{failed_count} failed", flush=True)
    except KeyboardInterrupt:
        print("interrupted; the totals cover the batches that finished")
        print_totals()
        # A normal exit would wait for the running batches, and report their killed programs.
        os._exit(128 + signal.SIGINT)
    if options.only != "run":
        shutil.rmtree(tester.builder.cache_directory)
    print_totals()
    return 1 if failed_count else 0


if __name__ == "__main__":
    sys.exit(main())
