"""compile_times.py TARGET: prints the CPU time of each compilation, as result rows."""

import resource
import statistics
import subprocess
import sys
from pathlib import Path

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
RUN_COUNT = 5


def time_compilation(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*command, "-O3", "-Idriver", "-c", "-o", "/dev/null"], cwd=BENCHMARK_DIRECTORY,
                   check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1e6


def main(target: str) -> None:
    flag = f"-fplugin-arg-loopgrid-targets={target}"
    commands = {
        ("loopgrid", "loops.c"): ["loopgrid-cc", flag, "core/loops.c"],
        ("loopgrid", "unannotated"): ["loopgrid-c++", "-std=c++20", "driver/main.cpp"],
        ("clang", "unannotated"): ["clang++-22", "-std=c++20", "driver/main.cpp"],
    }
    # Each round runs every command, so that varying machine load affects all of them equally.
    rounds = [[time_compilation(command) for command in commands.values()]
              for _ in range(RUN_COUNT)]
    for (name, case), times in zip(commands, zip(*rounds)):
        median, minimum = round(statistics.median(times)), round(min(times))
        print(f"compile-{name}", case, "-", median, minimum, RUN_COUNT, "-", "ok", sep="\t")


if __name__ == "__main__":
    main(sys.argv[1])
