#!/usr/bin/env python3
"""Runs the tests that utils/pack-tests wrote to this directory, on their target devices."""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Case, add_device_options, find_available_devices

PACK_DIRECTORY = Path(__file__).resolve().parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression for names")
    parser.add_argument("--jobs", type=int, default=min(8, os.cpu_count() or 1))
    add_device_options(parser)
    options = parser.parse_args()
    libraries = [str(PACK_DIRECTORY / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, libraries))
    os.environ.update(OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive")

    names = sorted(
        file.parent.relative_to(PACK_DIRECTORY) for file in PACK_DIRECTORY.rglob("case.json"))
    cases = {
        name: Case.load_json(PACK_DIRECTORY / name) for name in names
        if re.search(options.filter, str(name))}
    packed_devices = list(
        dict.fromkeys(device for case in cases.values() for device in case.devices))
    devices = options.devices or packed_devices
    missing = [device for device in devices if device not in packed_devices]
    missing += [] if options.devices else [d for d in devices if d not in find_available_devices()]
    if missing or not cases:
        sys.exit(f"nothing to run for {missing or options.filter!r}; choose with --devices")

    runs = [(n, d) for n in cases for d in devices if cases[n].supports_device(d, options.launcher)]
    failed_count = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        futures = [
            pool.submit(cases[n].run_program, PACK_DIRECTORY / n, d, options.launcher)
            for n, d in runs]
        for (name, _), future in zip(runs, futures):
            if errors := future.result():
                failed_count += 1
                print(f"FAIL: {name}", *errors, sep="\n  ", flush=True)
    print(f"{len(runs) - failed_count} passed, {failed_count} failed on {', '.join(devices)}")
    return 1 if failed_count else 0


if __name__ == "__main__":
    sys.exit(main())
