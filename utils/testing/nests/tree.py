"""A random nest as a tree of C text, from which the serial and annotated sources are rendered."""

import re
from dataclasses import dataclass, field
from typing import Iterator, Literal

Kind = Literal["index", "value", "lvalue", "pointer", "test", "statement", "block", "loop"]

WIDTHS = {"unsigned char": 1, "short": 2, "int": 4, "unsigned": 4, "long": 8, "size_t": 8,
          "float": 4, "double": 8}
REALS = ["float", "double"]
MAX_DEPTH = 6
# Each level has an extent n and a pitch p. They are followed by an offset k, a stride m, the key
# count b and the length v of private arrays.
SIZES = [f"{letter}{level}" for letter in "np" for level in range(MAX_DEPTH)] + ["k", "m", "b", "v"]


@dataclass(frozen=True)
class Node:
    """In `text`, $N is a placeholder for `parts[N]`. A loop's last part is its body."""

    kind: Kind
    text: str
    parts: tuple["Node", ...] = ()
    declares: str = ""
    updates: str = ""  # as a reduction clause would name it: `+:s1`
    directive: str = ""
    is_independent: bool = False  # the directive asserts that the loop is parallel

    def walk_tree(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk_tree()


View = Literal["pointer", "Vector", "Span", "Iterator", "ReverseIterator"]
# The element type for each fill that holds pointers, given the type that they point to.
POINTER_ELEMENT_TYPES = {
    "r": "{} *",
    "q": "{} *",
    "n": "{} *",
    "v": "std::vector<{}>",
    "c": "std::span<{}>",
    "l": "std::list<{}>"}


@dataclass(frozen=True)
class Array:
    """`fill` is the letter by which harness.c selects the initial values."""

    type: str
    fill: str
    shape: Literal["flat", "points", "matrix", "rows", "pointers", "references"] = "flat"
    pitch: str = ""  # of a matrix or of rows; with a minus sign, rows have any length up to it
    target: int = 0  # the index of the array that its pointers point into
    view: View = field(default="pointer", compare=False)  # the type of the nest's variable

    @property
    def element_type(self) -> str:
        if self.shape == "points":
            return "Point" if self.view == "pointer" else "std::array<float, 3>"
        if self.shape == "references":
            return f"std::reference_wrapper<{self.type}>"
        return POINTER_ELEMENT_TYPES.get(self.fill, "{}").format(self.type)

    def render_declaration(self, name: str) -> str:
        if self.view != "pointer":
            return f"auto {'&' * (self.view == 'Vector')}{name}"
        if self.shape == "matrix":
            return f"{self.type} (*{name})[{self.pitch}]"
        return f"{self.element_type} *{name}"

    def render_load(self, number: int) -> str:
        if self.view != "pointer":
            return f"get{self.view}<{self.element_type}>(in, {number})"
        return f"(({self.render_declaration('')})in->array[{number}])"


@dataclass(frozen=True)
class Run:
    seed: int
    sizes: tuple[int, ...]
    placements: tuple[tuple[int, int], ...]  # for each array, its buffer and its offset there


@dataclass(frozen=True)
class Nest:
    body: Node
    arrays: tuple[Array, ...]
    size_type: str
    is_indirect: bool  # pointers and sizes are loaded at each use, as in a method
    is_cpp: bool = False
    functions: tuple[Node, ...] = ()  # definitions of what `body` may call
    runs: tuple[Run, ...] = field(default=())

    def render_source(self, name: str, serial: bool = False) -> str:
        body = render_node(self.body, serial)
        used = set(re.findall(r"\w+", body))
        functions = [render_node(each, serial) for each in self.functions if each.declares in used]
        arrays = [f"{array.render_declaration(f'a{number}')} = {array.render_load(number)};"
                  for number, array in enumerate(self.arrays) if f"a{number}" in used]
        used |= set(re.findall(r"\w+", "".join(arrays)))
        sizes = [f"const {self.size_type} {size} = in->size[{number}];"
                 for number, size in enumerate(SIZES) if size in used]
        if self.is_indirect:
            body = "\n".join(
                line if line.startswith("#") else re.sub(r"\w+", self.replace_with_load, line)
                for line in body.splitlines())
        attribute = "HOST_WITHOUT_FMA " * ("HAS_FMA_RESIDUAL" in used)
        lines = [*functions, f"{attribute}void {name}(const Input *in) {{",
                 "#pragma STDC FENV_ACCESS ON" * ("fetestexcept" in used), *sizes, *arrays, body]
        return indent_code(re.sub(r"\bf\d+\b", name + r"_\g<0>", "\n".join([*lines, "}"])))

    def replace_with_load(self, word: re.Match[str]) -> str:
        if word[0] in SIZES:
            return f"(({self.size_type})in->size[{SIZES.index(word[0])}])"
        if number := re.fullmatch(r"a(\d+)", word[0]):
            return self.arrays[int(number[1])].render_load(int(number[1]))
        return word[0]

    def describe_runs(self) -> Iterator[str]:
        """Yields each run's input line for the harness, without the nest index."""
        body = render_node(self.body, serial=False)
        # OpenACC copies arrays back whether or not they were written.
        protects_unwritten = not re.search(r"#pragma acc|copy\(", body)
        options = protects_unwritten + 2 * ("INCREMENT_IN_THREAD" in body)
        for run in self.runs:
            sizes = dict(zip(SIZES, run.sizes))
            sizes |= {f"-{name}": -size for name, size in sizes.items()}
            words: list[object] = [run.seed, options, *run.sizes, len(self.arrays)]
            for array, placement in zip(self.arrays, run.placements):
                if array.fill in POINTER_ELEMENT_TYPES:
                    width, parameter = 8, sizes.get(array.pitch, 0)
                else:
                    width = WIDTHS[array.type]
                    parameter = {"k": sizes["b"], "o": run.seed % 3 * 150}.get(array.fill, 0)
                words += [array.fill, width, parameter, array.target, *placement]
            yield " ".join(map(str, words))


def render_reduction_clauses(node: Node) -> str:
    declared = {each.declares for each in node.walk_tree()}
    updates = sorted({each.updates for each in node.walk_tree() if each.updates})
    return "".join(f" reduction({u})" for u in updates if u.split(":")[1] not in declared)


def render_node(node: Node, serial: bool) -> str:
    parts = [render_node(part, serial) for part in node.parts]
    if node.kind == "block":
        return "\n".join(filter(None, parts))
    if serial and node.is_independent:
        parts[-1] = "beginIteration();\n" + parts[-1]
    text = re.sub(r"\$(\d)", lambda match: parts[int(match[1])], node.text)
    if serial and node.is_independent:
        return f"enterIndependentLoop();\n{text}\nexitIndependentLoop();"
    if serial or not node.directive:
        return text
    clauses = render_reduction_clauses(node) if node.is_independent else ""
    return f"#pragma {node.directive}{clauses}\n{text}"


def indent_code(text: str) -> str:
    lines, depth = [], 0
    for line in filter(None, text.splitlines()):
        depth -= line.startswith("}")
        lines.append(line if line.startswith("#") else "  " * depth + line)
        depth += line.endswith("{")
    return "\n".join(lines) + "\n"
