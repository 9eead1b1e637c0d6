"""Prints each suite's results as Markdown. `report_*` returns whether the suite's goals are met."""

import math
from pathlib import Path
from statistics import geometric_mean
from typing import Iterable

from results import Row, get_max_times, get_min_times, read_rows

Times = dict[str, float]
TRANSFERS = {"h2d": "to the device", "d2h": "to the host"}
TRANSFER_BYTES = 256 << 20


def read_recorded_times() -> Times:
    return get_min_times(read_rows(Path(__file__).parent / "recorded.tsv"))


def format_cell(value: float) -> str:
    if not math.isfinite(value):
        return "-" if math.isnan(value) else "failed"
    return f"{value:.2f}" if value < 10 else f"{value:.1f}" if value < 1000 else f"{value:.0f}"


def print_table(title: str, cases: Iterable[str], columns: dict[str, Times]) -> None:
    print(f"\n{title}\n\n| case | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for case in cases:
        cells = (format_cell(column.get(case, math.nan)) for column in columns.values())
        print(f"| {case} | {' | '.join(cells)} |")
    print()


def compute_speedups(loopgrid: Times, baseline: Times) -> Times:
    return {case: baseline[case] / time for case, time in loopgrid.items() if case in baseline}


def check_goal(label: str, ratios: Times, mean_goal: float = 0, worst_goal: float = 0) -> bool:
    valid = [ratio for ratio in ratios.values() if 0 < ratio < math.inf]
    if not valid:
        print(f"- {label}: no results")
        return False
    mean, lowest = geometric_mean(valid), min(ratios, key=ratios.__getitem__)
    met = len(valid) == len(ratios) and mean >= mean_goal and ratios[lowest] >= worst_goal
    print(
        f"- {label}: {mean:.2f} (geometric mean of {len(valid)} correct cases in {len(ratios)}), "
        f"worst {ratios[lowest]:.2f} ({lowest}); goal {'met' if met else 'MISSED'}"
    )
    return met


def exclude_transfers(times: Times) -> Times:
    return {case: time for case, time in times.items() if case not in TRANSFERS}


def report_core(rows: list[Row]) -> bool:
    baselines, cuda = read_recorded_times(), get_min_times(rows, "core-cuda")
    openacc, one_line = get_max_times(rows, "core-openacc"), get_max_times(rows, "core-one-line")
    columns = {"best directive compiler": baselines, "best CUDA": cuda,
               "Loopgrid, OpenACC": openacc, "Loopgrid, one line": one_line,
               "share of CUDA": compute_speedups(openacc, cuda)}
    print_table("The core nests, in µs", exclude_transfers(openacc), columns)
    transfers = {case: time for case, time in openacc.items() if case in TRANSFERS}
    for case, time in transfers.items():
        print(f"- 256 MiB {TRANSFERS[case]}: {TRANSFER_BYTES / time / 1e3:.1f} GB/s")
    return all([
        check_goal("over the directive compilers",
                   compute_speedups(exclude_transfers(openacc), baselines), 3, 1),
        check_goal("share of the best CUDA", compute_speedups(openacc, cuda), 0.75),
        check_goal("one line, over OpenACC", compute_speedups(one_line, openacc), 0.95),
        not transfers or check_goal("transfers, over the directive compilers",
                                    compute_speedups(transfers, baselines), 0, 2.5)])


def report_varied(rows: list[Row]) -> bool:
    cuda, loopgrid = get_min_times(rows, "varied-cuda"), get_max_times(rows, "varied-one-line")
    share = compute_speedups(loopgrid, cuda)
    columns = {"best CUDA": cuda, "Loopgrid": loopgrid, "share": share}
    print_table("The varied nests, in µs", loopgrid, columns)
    return check_goal("share of the best CUDA", share, 0.7)


def report_cpu(rows: list[Row]) -> bool:
    openmp, loopgrid = get_min_times(rows, "cpu-openmp"), get_max_times(rows, "cpu-one-line")
    ratio = compute_speedups(loopgrid, openmp)
    columns = {"omp parallel for": openmp, "Loopgrid": loopgrid, "speed-up": ratio}
    print_table("The core nests on the CPU, in µs", loopgrid, columns)
    return check_goal("over omp parallel for", ratio, 2, 0.9)


def report_sweep(rows: list[Row]) -> bool:
    sized = [row._replace(case=f"{row.case} {row.variant}") for row in rows]
    columns = {
        mode: get_min_times(sized, f"sweep-{mode}") for mode in ("serial", "cpu", "gpu", "auto")}
    fastest = get_min_times(row for row in sized if row.implementation != "sweep-auto")
    columns["auto / best"] = compute_speedups(fastest, columns["auto"])
    print_table("Data on the host, by number of elements, in µs", fastest, columns)
    allowed = {case: 1.2 * time + 1 for case, time in fastest.items()}
    automatic = {case: columns["auto"].get(case, math.inf) for case in allowed}
    return check_goal("1.2 times the best plus 1 µs, over auto",
                      compute_speedups(automatic, allowed), 0, 1)


def report_compile_times(rows: list[Row]) -> bool:
    loopgrid = get_min_times(rows, "compile-loopgrid")
    baseline = get_min_times(rows, "compile-clang")
    baseline["loops.c"] = get_min_times(read_rows(Path(__file__).parent / "recorded.tsv"),
                                        "omp22")["compile"]
    columns = {"Clang (OpenMP offload for loops.c)": baseline, "Loopgrid": loopgrid}
    print_table("CPU time to compile on the build machine, in µs", loopgrid, columns)
    return check_goal("speed of compiling, over Clang", compute_speedups(loopgrid, baseline), 0,
                      1 / 1.03)
