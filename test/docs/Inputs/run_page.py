"""run_page.py WORK PAGE...: builds and runs the examples in Markdown pages.

docs/testing.md describes the comments that control it. Each page runs in a subdirectory of WORK.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BLOCK = re.compile(
    r"^(?:<!-- (?P<verb>\w+):? ?(?P<argument>(?:(?!-->).)*?) ?-->\n)?"
    r"```(?P<language>[^\n]*)\n(?P<text>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
SUFFIXES = {"c": "c", "c++": "cpp", "cpp": "cpp"}
TIMING = re.compile(r"[\d.]+ (ns|us|ms|s)\b|(?<= )\d+\.\d(?= (?![KMG]iB))")


class ExampleError(Exception):
    pass


def run_command(command: str, directory: Path) -> str:
    result = subprocess.run(["bash", "-ec", command], cwd=directory, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode:
        raise ExampleError(f"'{command}' failed:\n{result.stdout}")
    return result.stdout


def normalize_whitespace(text: str) -> str:
    return " ".join(text.split())


def run_console(text: str, directory: Path) -> None:
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *expected = step.splitlines()
        output = run_command(command, directory)
        actual = [TIMING.sub("#", normalize_whitespace(line)) for line in output.splitlines()]
        for line in expected:
            fragments = TIMING.sub("#", normalize_whitespace(line)).split("...")
            pattern = ".*".join(map(re.escape, fragments))
            if not any(re.fullmatch(pattern, each) for each in actual):
                raise ExampleError(f"'{command}' did not print '{line}', but:\n{output}")


def apply_diff(text: str, file: Path) -> None:
    old, new = ("".join(line[1:] for line in text.splitlines(True) if line[0] != dropped)
                for dropped in "+-")
    if file.read_text().count(old) != 1:
        raise ExampleError(f"the diff does not match exactly once in {file.name}")
    file.write_text(file.read_text().replace(old, new))


def run_program(text: str, suffix: str, directory: Path) -> None:
    (directory / f"example.{suffix}").write_text(text)
    compiler = "loopgrid-cc" if suffix == "c" else "loopgrid-c++ -std=c++20"
    run_command(f"{compiler} -O1 -Werror -fplugin-arg-loopgrid-targets=sim64 example.{suffix}",
                directory)
    if "device=sim64" not in run_command("LOOPGRID_DEVICE=sim64 LOOPGRID_TRACE=1 ./a.out",
                                         directory):
        raise ExampleError("the program launched no kernel on sim64")


def wrap_in_main(fragment: str, declarations: str) -> str:
    lines = [*declarations.splitlines(), *fragment.splitlines()]
    includes = [line for line in lines if line.startswith("#include")]
    body = [line for line in lines if line not in includes]
    return "\n".join([*includes, "int main(void) {", *body, "}\n"])


def run_block(block: re.Match[str], directory: Path) -> None:
    verb, argument, language, text = block.group("verb", "argument", "language", "text")
    if verb == "file":
        (directory / argument).write_text(text)
    elif verb == "copy":
        shutil.copy(ROOT / argument, directory)
        run_console(text, directory) if language == "console" else run_command(text, directory)
    elif verb == "change":
        apply_diff(text, directory / argument)
    elif verb == "run":
        run_command(text, directory)
    elif verb == "compile":
        (directory / f"declarations.{SUFFIXES[language]}").write_text(text)
        run_command(f"loopgrid-cc -Werror -c declarations.{SUFFIXES[language]}", directory)
    elif verb == "with":
        run_program(wrap_in_main(text, argument), SUFFIXES[language], directory)
    elif verb:
        raise ExampleError(f"unknown action '{verb}'")
    elif language == "console":
        run_console(text, directory)
    elif language in SUFFIXES and "int main(" in text:
        run_program(text, SUFFIXES[language], directory)
    elif language in SUFFIXES and not any(
            normalize_whitespace(text) in normalize_whitespace(example.read_text())
            for example in ROOT.glob("examples/*.c*")):
        raise ExampleError(
            "a fragment must be from examples/, or have '<!-- with: ... -->' above it")


def main() -> int:
    work_directory, *pages = map(Path, sys.argv[1:])
    shutil.rmtree(work_directory, ignore_errors=True)
    os.environ["CPATH"] = str(ROOT / "test/run/Inputs")
    failure_count = 0
    for page in pages:
        (work_directory / page.stem).mkdir(parents=True)
        for block in BLOCK.finditer(text := page.read_text()):
            try:
                run_block(block, work_directory / page.stem)
            except ExampleError as failure:
                line = text.count("\n", 0, block.start()) + 1
                print(f"{page}:{line}: {failure}")
                failure_count += 1
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
