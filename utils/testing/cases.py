"""A compiled execution test and its runner. Requires only Python, and no compiler."""

import argparse
import json
import math
import os
import shlex
import subprocess
from dataclasses import asdict, dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import Iterator

from expectations import TRACE, Site, check_trace

SIMULATORS = ["sim32", "sim64"]
GPU_DRIVERS = {"nvidia": "/dev/nvidiactl", "amdgpu": "/dev/kfd"}
TARGET_PREFIXES = {"nvidia": "sm_", "amdgpu": "gfx", "sim32": "sim32", "sim64": "sim64"}
TIMEOUT_SECONDS = 600
RACE_MESSAGE = "data race between parallel iterations"


def parse_comma_list(text: str) -> list[str]:
    return text.split(",")


def add_device_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--devices", type=parse_comma_list,
                        help="devices to run on, such as cpu,nvidia")
    parser.add_argument("--launcher", type=shlex.split, default=[], help="prefix for GPU runs")


def find_available_devices() -> list[str]:
    return ["cpu", *SIMULATORS] + [
        gpu for gpu, driver_path in GPU_DRIVERS.items() if Path(driver_path).exists()]


def resolve_devices_and_targets(options: argparse.Namespace) -> tuple[list[str], list[str]]:
    """Derives `--devices` from `--targets` or the reverse. The CPU is always a target."""
    requested = options.targets or []
    covered = [
        d for d, prefix in TARGET_PREFIXES.items() if any(t.startswith(prefix) for t in requested)]
    devices = options.devices or (["cpu", *covered] if requested else find_available_devices())
    targets = ["cpu", *requested] + [device for device in devices if device in SIMULATORS]
    if any(device in GPU_DRIVERS and device not in covered for device in devices):
        targets.append("native")
    return devices, list(dict.fromkeys(targets))


def are_words_equal(actual: str, expected: str, tolerance: float) -> bool:
    try:
        return actual == expected or (
            tolerance > 0 and math.isclose(float(actual), float(expected), rel_tol=tolerance)
        )
    except ValueError:
        return False


def compare_output(actual: str, expected: str, tolerance: float) -> Iterator[str]:
    for actual_line, expected_line in zip_longest(actual.splitlines(), expected.splitlines(),
                                                  fillvalue="(no line)"):
        words = zip_longest(actual_line.split(), expected_line.split(), fillvalue="")
        if not all(are_words_equal(a, b, tolerance) for a, b in words):
            yield f"printed '{actual_line}', but the serial build printed '{expected_line}'"


@dataclass
class Case:
    """Stored as case.json, in the directory that contains `program`."""

    devices: list[str]
    arguments: list[str]
    output: str
    tolerance: float
    hardware_only: bool
    sites: list[Site]

    def save_json(self, directory: Path) -> None:
        (directory / "case.json").write_text(json.dumps(asdict(self)))

    @staticmethod
    def load_json(directory: Path) -> "Case":
        fields = json.loads((directory / "case.json").read_text())
        fields["sites"] = [Site(**site) for site in fields["sites"]]
        return Case(**fields)

    def supports_device(self, device: str, launcher: list[str]) -> bool:
        emulated = device in SIMULATORS or (device in GPU_DRIVERS and bool(launcher))
        return device in self.devices and not (self.hardware_only and emulated)

    def run_program(self, directory: Path, device: str, launcher: list[str]) -> list[str]:
        """Runs the program on `device`. Returns one error per line, prefixed with the device."""
        settings = {"LOOPGRID_DEVICE": device, "LOOPGRID_TRACE": "1"}
        try:
            result = subprocess.run(
                [*(launcher if device in GPU_DRIVERS else []), "./program", *self.arguments],
                cwd=directory,
                env={**os.environ, **settings},
                capture_output=True,
                errors="replace",
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired as timeout:
            return [f"{device}: {timeout}"]
        if result.returncode:
            errors = [f"exit status {result.returncode} after {result.stdout.splitlines()[-1:]}"]
            errors += [line for line in result.stderr.splitlines() if not TRACE.match(line)][-10:]
        else:
            errors = list(islice(compare_output(result.stdout, self.output, self.tolerance), 10))
            errors += check_trace(self.sites, result.stderr, device)
            errors += [line for line in result.stderr.splitlines() if RACE_MESSAGE in line]
        return [f"{device}: {error}" for error in errors]
