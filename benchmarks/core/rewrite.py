"""rewrite.py one-line|openmp LOOPS.c: prints the nests with a single directive on each.

`one-line` is the bare pragma, with every `restrict` removed. `openmp` is `omp parallel for` on the
outer loop, with the reductions that it needs.
"""

import re
import sys
from pathlib import Path

NEST = re.compile(r"^#pragma omp target (.*)$", re.MULTILINE)
OTHER_DIRECTIVE = re.compile(r"^#pragma (acc|omp(?! target)) .*\n", re.MULTILINE)


def render_parallel_for(nest: re.Match[str]) -> str:
    # On a CPU, an array reduction is faster than the offloaded form's atomic updates.
    clauses = nest[1].replace("map(tofrom", "reduction(+")
    return " ".join(["#pragma omp parallel for", *re.findall(r"reduction\(.*?\)", clauses)])


def main(form: str, source: str) -> None:
    text = Path(source).read_text().replace("\\\n", "")
    nests = OTHER_DIRECTIVE.sub("", text[text.index("void run_triad("):])
    print('#include "bench.h"\n#include <math.h>\n#include <string.h>\n')
    if form == "openmp":
        print(NEST.sub(render_parallel_for, nests))
    else:
        print(re.sub(r"\brestrict\b ?", "", NEST.sub("#pragma loopgrid", nests)))


if __name__ == "__main__":
    main(*sys.argv[1:])
