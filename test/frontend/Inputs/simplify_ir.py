"""Simplifies the front end's IR: folds temporaries, and prints strings and enumerators by name.

The enumerators are read from the headers that define them.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
HEADERS = "".join(
    (ROOT / name).read_text()
    for name in ("runtime/abi/Construct.h", "clang-plugin/support/Markers.h",
                 "clang-plugin/support/ReductionOperator.h")
)
# For each function, the enumeration type of each argument, by index.
ARGUMENT_ENUMS = {
    "open": {1: "Directive"},
    "set": {1: "Setting"},
    "data": {1: "DataAction"},
    "region": {1: "Directive"},
    "loop": {0: "ParallelismMode"},
    "reduction": {5: "ReductionOperator", 6: "ElementKind"},
}


def get_enumerators(name):
    body = re.search(rf"enum class {name} : uint32_t {{(.*?)}}", HEADERS, re.DOTALL)[1]
    return re.findall(r"\w+", re.sub(r"//.*", "", body))


def format_call(call):
    name = call[1]
    arguments = [argument.split(" ", 1)[1] for argument in call[2].split(", ")]
    for index, enumeration in ARGUMENT_ENUMS.get(name, {}).items():
        arguments[index] = get_enumerators(enumeration)[int(arguments[index])]
    return f"@{name}({', '.join(arguments)})"


text = re.sub(r".*call void @llvm\.(var\.annotation|lifetime).*\n", "", sys.stdin.read())
opt_command = ["opt", "-S", "-strip-debug", "-passes=sroa,instsimplify,simplifycfg,instsimplify"]
text = subprocess.run(opt_command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
strings = dict(re.findall(r'^(@\.str[.\d]*) = .* c(".*)\\00"', text, re.MULTILINE))
text = re.sub(r"^(declare|@\.str).*\n| noundef", "", text, flags=re.MULTILINE)
text = re.sub(r"@_*loopgrid_(?!acc_)(\w+)\((.*)\)", format_call, text)
print(re.sub(r"@\.str[.\d]*", lambda name: strings[name[0]] + '"', text))
