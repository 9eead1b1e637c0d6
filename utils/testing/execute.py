"""lit's %execute: builds a program with Clang and with Loopgrid, and compares their runs.

Options that are not listed here go to both compilers, which are found on PATH.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import Case, add_device_options, parse_comma_list, resolve_devices_and_targets
from expectations import read_sites

INPUTS = Path(__file__).resolve().parents[2] / "test/run/Inputs"

Compilers = dict[str, list[str]]  # by the suffix of the source

SERIAL_FLAGS = [f"-I{INPUTS}/serial", "-Wall", "-Wextra", "-Werror"]
SERIAL_FLAGS += ["-Wno-unknown-pragmas", "-Wno-source-uses-openacc"]
SERIAL_COMPILERS = {".c": ["clang", *SERIAL_FLAGS], ".cpp": ["clang++", *SERIAL_FLAGS]}


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("source", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="the test's own path prefix")
    add_device_options(parser)
    parser.add_argument("--targets", type=parse_comma_list, help="targets to compile for")
    parser.add_argument("--pack", type=Path, help="save the case here instead of running it")
    parser.add_argument("--argument", action="append", default=[], help="a program argument")
    parser.add_argument("--tolerance", type=float, default=0, help="relative tolerance of numbers")
    parser.add_argument("--hardware-only", action="store_true", help="no simulator or emulator")
    parser.add_argument("--archive", type=Path, help="a source to link as a static library")
    parser.add_argument("--plain", type=Path, help="a source to compile without Loopgrid")
    parser.add_argument("--module", type=Path, help="a source to build as ./module.so")
    return parser.parse_known_args()


def build_program(options: argparse.Namespace, compilers: Compilers, flags: list[str],
                  directory: Path) -> None:
    def compile_source(toolchain: Compilers, source: Path, *extra_flags: str) -> None:
        command = [*toolchain[source.suffix], f"-I{INPUTS}", str(source), *flags, *extra_flags]
        subprocess.run(command, cwd=directory, check=True)

    link_inputs = []
    if options.archive:
        compile_source(compilers, options.archive, "-c", "-o", "member.o")
        subprocess.run(["llvm-ar", "rcs", "archive.a", "member.o"], cwd=directory, check=True)
        link_inputs.append("archive.a")
    if options.plain:
        compile_source(SERIAL_COMPILERS, options.plain, "-c", "-o", "plain.o")
        link_inputs.insert(0, "plain.o")
    if options.module:
        compile_source(compilers, options.module, "-shared", "-fPIC", "-o", "module.so")
    compile_source(compilers, options.source, *link_inputs, "-lm", "-o", "program")


def get_serial_output(options: argparse.Namespace, flags: list[str]) -> str:
    with tempfile.TemporaryDirectory() as directory:
        build_program(options, SERIAL_COMPILERS, flags, Path(directory))
        return subprocess.check_output(["./program", *options.argument], cwd=directory, text=True)


def main() -> int:
    options, flags = parse_options()
    devices, targets = resolve_devices_and_targets(options)
    name = "".join([options.source.name, *(flag for flag in flags if "/" not in flag)])
    directory = options.pack / options.work.parents[1].name if options.pack else options.work
    directory /= name
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)

    sources = [s for s in (options.source, options.archive, options.module) if s]
    sites = [site for source in sources for site in read_sites(source)]
    output = get_serial_output(options, flags)
    if not sites or not output:
        sys.exit("a test needs at least one directive and nonempty output")

    flag = "-fplugin-arg-loopgrid-targets=" + ",".join(targets)
    compilers = {".c": ["loopgrid-cc", flag], ".cpp": ["loopgrid-c++", flag]}
    build_program(options, compilers, flags, directory)
    case = Case(devices, options.argument, output, options.tolerance, options.hardware_only, sites)
    case.save_json(directory)
    if options.pack:
        return 0
    errors = [error for device in devices if case.supports_device(device, options.launcher)
              for error in case.run_program(directory, device, options.launcher)]
    print(*errors, sep="\n")
    return 1 if errors else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as failure:
        sys.exit(str(failure))
