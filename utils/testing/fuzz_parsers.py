"""Fuzzes directives and plugin options. The plugin must accept or reject each without a crash."""

import argparse
import re
import subprocess
import sys
from random import Random

BATCH_SIZE = 250
LOOP = "for (int i = 0; i < n; i++) for (int j = 0; j < 8; j++) { s += a[i]; m[i][j] = t[j]; }"
STATEMENTS = [LOOP] * 8 + [
    "{ " + LOOP + " }", "s += a[0];", "{ s = a[1]; a[1] += 2; }", ";", "while (n--) a[n] = 0;",
    "for (;;) break;", "int q = 0;", "return;", "if (n) goto end;", "switch (n) { case 1: s++; }",
    "for (int i = 0; i < n; i++)\n#pragma @\nfor (int j = 0; j < n; j++) a[j] += i;",
    "{\n#pragma @\n" + LOOP + "\n}", "for (int i = 0; i < n; i++) {\n#pragma @\ns += i;\n}"]
DIRECTIVES = ["loopgrid"] * 5 + ["loopgrid blocks(1) threads(1)"] + ["acc " + name for name in (
    "parallel", "parallel loop", "parallel loop", "kernels", "kernels loop", "serial", "loop",
    "serial loop", "data copy(t)", "enter data create(t)", "exit data delete(t)", "update self(t)",
    "host_data use_device(a)", "wait", "wait(1)", "init", "shutdown", "set device_num(0)", "atomic",
    "atomic capture", "cache(a[0:4])", "routine(f) seq", "routine", "declare copy(t)")]
VARIABLES = ["a[0:n]", "a[:n]", "t", "t[2:]", "s", "n", "a", "m[0:n][0:8]", "r[0:n][0:2]",
             "p.v[:4]", "p", "p.k", "a[1]", "(a + 1)[0:n]", "r[0][0:n]", "w", "w[:]", "g", "f", "z",
             "t, s"]
NUMBERS = ["1", "2", "0", "-1", "n", "s", "3 * 1", "*", "4294967296", "f(1)", "n > 0 ? 1 : 2"]
CLAUSES = [f"{name}(V)" for name in (
    "copy", "copyin", "copyout", "create", "present", "pcopy", "no_create", "deviceptr", "attach",
    "detach", "private", "firstprivate", "device", "host", "link", "device_resident")] + [
    f"{name}(N)" for name in ("if", "self", "async", "wait", "num_gangs", "num_workers", "collapse",
                              "vector_length", "gang", "vector", "blocks", "threads")] + [
    "reduction(+:V)", "reduction(max:V)", "reduction(&&:V)", "copyin(readonly:V)", "tile(N, N)",
    "create(zero:V)", "wait(devnum:N:queues:N)", "collapse(force:N)", "gang(static:N)", "async",
    "default(none)", "default(present)", "device_type(*)", "device_type(nvidia, host)", "seq",
    "auto", "independent", "gang", "worker", "finalize", "if_present", "bind(f)", "nohost"]
RANDOM_TOKENS = [
    *"()[]{}:,*+-.&#'\"?;<>=", "::", "->", "...", "1.5", '"s"', "int", "this", "sizeof", "EMPTY",
    "OPEN", '_Pragma("acc loop")', "[](){}", "({1;})", "é", "9" * 20, "missing"]
PRELUDE = """#define EMPTY
#define OPEN copy(
typedef struct { int k; float *v; } P;
int f(int);
extern int g[];
"""
LOCALS = "int s = 0, t[8] = {0}; float w[n]; double _Complex z = 0; P p = {0, 0};"
OPTION_FRAGMENTS = [
    "targets", "targets=", "save-temps", "=", ",", "cpu", "gfx", "gfx942", "gfx7", "sm_", "sm_80",
    "sm_9", "sim32", " ", ":xnack+", "-generic", "%s", "é", "9" * 30]


def generate_directive(random: Random) -> str:
    clauses = random.sample(CLAUSES, random.choice([0, 1, 1, 2]))
    text = " ".join([random.choice(DIRECTIVES), *clauses])
    text = re.sub(r"\bV\b", lambda _: random.choice(VARIABLES), text)
    text = re.sub(r"\bN\b", lambda _: random.choice(NUMBERS), text)
    name, *tokens = re.findall(r"\w+|\S", text)
    for _ in range(random.choice([0, 0, 0, 1, 1, 3])):
        index = random.randrange(len(tokens) + 1)
        tokens[index:index + random.randrange(2)] = random.sample(RANDOM_TOKENS + tokens,
                                                                  random.randrange(2))
    return " ".join([name, *tokens])


def generate_function(seed: int) -> str:
    """Returns a function with a random directive. `#line` names its file after `seed`."""
    random = Random(seed)
    body = re.sub("@", lambda _: generate_directive(random),
                  "#pragma @\n" + random.choice(STATEMENTS))
    template = "template <class T> " * (seed % 2 * (seed // BATCH_SIZE % 2))
    parameters = "(int n, int *a, int (*m)[8], int **r)"
    instance = f"template void f{seed}<int>{parameters};" * bool(template)
    return (f'#line 1 "seed{seed}"\n{template}void f{seed}{parameters} {{\n{LOCALS}\n{body}\n'
            f"end:;\n}}\n{instance}\n")


def compile_text(text: str, *flags: str) -> subprocess.CompletedProcess[str]:
    command = ["loopgrid-cc", "-w", "-ferror-limit=0", "-fno-crash-diagnostics", "-S", "-emit-llvm",
               "-fverify-intermediate-code", "-fplugin-arg-loopgrid-targets=cpu,sim32",
               "-o", "/dev/null", *flags, "-"]
    return subprocess.run(command, input=text, capture_output=True, errors="replace", timeout=600)


def has_crashed(result: subprocess.CompletedProcess[str]) -> bool:
    return result.returncode != 0 and (
        "error: " not in result.stderr or bool(re.search("Stack dump|LLVM ERROR", result.stderr)))


def fuzz_directives(seeds: list[int], language: str) -> tuple[int, list[int]]:
    """Returns the number of `seeds` that compile, and those that crash. An error suppresses later
    stages, so rejected seeds are removed and the rest are recompiled."""
    while seeds:
        result = compile_text(PRELUDE + "".join(map(generate_function, seeds)), "-x", language)
        if result.returncode == 0:
            return len(seeds), []
        if len(seeds) == 1:
            return 0, seeds * has_crashed(result)
        rejected = set(map(int, re.findall(r"seed(\d+):\d+:\d+: error", result.stderr)))
        if has_crashed(result) or not rejected:
            first, second = (fuzz_directives(seeds[start::2], language) for start in (0, 1))
            return first[0] + second[0], first[1] + second[1]
        seeds = [seed for seed in seeds if seed not in rejected]
    return 0, []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="the number of directives")
    options = parser.parse_args()
    accepted = crashes = 0
    seeds = range(options.first, options.first + options.count)
    for batch in sorted({seed // BATCH_SIZE for seed in seeds}):
        language = "c++" if batch % 2 else "c"
        count, crashing = fuzz_directives([s for s in seeds if s // BATCH_SIZE == batch], language)
        accepted += count
        crashes += len(crashing)
        for seed in crashing:
            print(f"FAIL: in {language}:\n{generate_function(seed)}", flush=True)
    for seed in seeds[::50]:
        option = "-fplugin-arg-loopgrid-" + "".join(Random(seed).choices(OPTION_FRAGMENTS, k=3))
        if "save-temps=" not in option and has_crashed(compile_text("", option, "-x", "c")):
            crashes += 1
            print("FAIL:", option)
    print(f"{accepted} of {options.count} directives compiled, {crashes} crashes")
    return 1 if crashes else 0


if __name__ == "__main__":
    sys.exit(main())
