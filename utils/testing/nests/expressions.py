"""Random subscripts, values and conditions, and the arrays that they use."""

from dataclasses import dataclass, field, replace
from itertools import count
from random import Random
from typing import Callable, Iterator, Sequence, TypeVar

from nests.tree import REALS, WIDTHS, Array, Kind, Node, View

T = TypeVar("T")
MAX_ARRAYS = 28


@dataclass(frozen=True)
class Index:
    name: str
    level: int


@dataclass(frozen=True)
class Scalar:
    name: str
    type: str
    operator: str
    depth: int  # the number of loops around its declaration


@dataclass(frozen=True)
class Scope:
    indices: tuple[Index, ...] = ()
    values: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    scalars: tuple[Scalar, ...] = ()
    privates: tuple[str, ...] = ()
    is_function: bool = False  # in a function's body, which can use only `values`


@dataclass
class ArrayUse:
    """The loop levels in an array's first access. Later accesses mostly reuse them."""

    number: int
    levels: list[int]
    written: bool = False


def make_node(kind: Kind, text: str, *parts: Node) -> Node:
    return Node(kind, text, parts)


def make_block(*statements: Node) -> Node:
    return Node("block", "", statements)


@dataclass(frozen=True)
class LoopHeader:
    """`text` opens the loop and declares its index. $0 and $1 are placeholders for `parts`."""

    text: str
    parts: tuple[Node, Node]
    values: tuple[str, ...] = ()  # expressions that the body may read


@dataclass
class Feature:
    """A group of language constructs. For each node, the generator calls each feature with
    probability `rate`. A method returns None if the feature has no such node."""

    builder: "NodeBuilder"
    rate: float

    def create_leaf(self, scope: Scope) -> Node | None:
        return None

    def create_operation(self, scope: Scope, left: Node, right: Node) -> Node | None:
        return None

    def create_statement(self, scope: Scope) -> Node | None:
        return None

    def create_loop_header(self, scope: Scope, index: str,
                           bounds: tuple[Node, Node]) -> LoopHeader | None:
        return None


@dataclass
class NodeBuilder:
    """`perturb_rate` is the probability of each deviation from affine, independent code."""

    random: Random
    perturb_rate: float
    types: list[str]
    is_cpp: bool = False
    real_fill: str = "f"  # "s" and "e" have NaNs, infinities and signed zeros
    view_rate: float = 0  # the probability that an array is a C++ container or view
    allows_cpu_fallback: bool = False  # otherwise what a GPU cannot run is a compile error
    features: list[Feature] = field(default_factory=list)
    functions: list[Node] = field(default_factory=list)
    name_numbers: Iterator[int] = field(default_factory=count)
    arrays: list[Array] = field(default_factory=list)
    uses: list[ArrayUse] = field(default_factory=list)

    def sample_bool(self, probability: float) -> bool:
        return self.random.random() < probability

    def should_perturb(self, factor: float = 1) -> bool:
        return self.sample_bool(self.perturb_rate * factor)

    def pick_item(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    @property
    def has_special_values(self) -> bool:
        return self.real_fill != "f"

    def create_name(self, prefix: str) -> str:
        return f"{prefix}{next(self.name_numbers)}"

    def query_features(self, create: Callable[[Feature], T | None]) -> T | None:
        for feature in self.features:
            if self.sample_bool(feature.rate) and (result := create(feature)):
                return result
        return None

    def get_fill(self, element_type: str) -> str:
        return self.real_fill if element_type in REALS else "i"

    def add_array(self, array: Array) -> int:
        self.arrays.append(array)
        return len(self.arrays) - 1

    def add_viewed_array(self, array: Array) -> int:
        """Adds `array` behind a random view. Subscript it with `create_subscript`."""
        views: list[View] = ["Vector", "Vector", "Vector", "Span", "Span", "Iterator"]
        if array.shape == "flat":
            views.append("ReverseIterator")
        if array.shape != "matrix" and self.sample_bool(self.view_rate):
            array = replace(array, view=self.pick_item(views))
        return self.add_array(array)

    def add_rows(self, element_type: str, fill: str, pitch: str) -> int:
        target = self.add_array(Array(element_type, self.get_fill(element_type)))
        return self.add_viewed_array(Array(element_type, fill, "rows", pitch, target))

    def get_margin(self, number: int) -> int:
        """Returns the offset that keeps an index into array `number` nonnegative, if it must be."""
        return 70 if self.perturb_rate > 0 and self.arrays[number].view in ("Vector", "Span") else 0

    def create_subscript(self, number: int) -> str:
        """Returns element $0 of array `number`."""
        margin = self.get_margin(number)
        return f"a{number}[$0 + {margin}]" if margin else f"a{number}[$0]"

    def get_index_array(self, fill: str) -> str:
        """Returns the name of a read-only index array with the given `fill`."""
        array = Array("int", fill)
        return f"a{self.arrays.index(array) if array in self.arrays else self.add_array(array)}"

    def create_index_term(self, scope: Scope, level: int, is_read: bool) -> Node:
        if level >= len(scope.indices):
            return make_node("index", self.pick_item(["0", "1", f"n{level} / 2"]))
        base, n = make_node("index", scope.indices[level].name), f"n{level}"
        if not self.should_perturb(1.5 if is_read else 0.5):
            return base
        if self.sample_bool(0.2):
            return make_node("index", f"{self.get_index_array(self.pick_item('kp'))}[$0]", base)
        if scope.integers and self.sample_bool(0.2):
            return make_node("index", self.pick_item(scope.integers))
        other = self.pick_item(scope.indices).name
        forms = ["($0 + 1)", "($0 - 1)", "($0 + 1)", "($0 - 1)", "($0 + 4)", "($0 + k)", "(2 * $0)",
                 "(2 * $0 + 1)", "(m * $0)", f"({n} - 1 - $0)", "($0 / 2)", "($0 >> 1)", "($0 % 3)",
                 f"(($0 + 1) % {n})", f"minLong($0 + 1, {n} - 1)", "maxLong($0 - 1, 0)", "($0 ^ 1)",
                 f"($0 + {other})", f"($0 - {other})", f"($0 > 0 ? $0 - 1 : {n} - 1)", "(-$0)",
                 "($0 * ($0 + 1) / 2)", "(unsigned char)$0", "($0 & 7)"]
        return make_node("index", self.pick_item(forms), base)

    def flatten_indices(self, scope: Scope, levels: Sequence[int], is_read: bool) -> Node:
        if not levels:
            return make_node("index", "0")
        last = self.create_index_term(scope, levels[-1], is_read)
        if len(levels) == 1:
            return last
        outer = self.flatten_indices(scope, levels[:-1], is_read)
        return make_node("index", f"($0 * p{levels[-1]} + $1)", outer, last)

    def choose_levels(self, scope: Scope, keep_rate: float) -> list[int]:
        levels = [index.level for index in scope.indices if self.sample_bool(keep_rate)]
        if self.sample_bool(0.3):
            self.random.shuffle(levels)
        return levels

    def create_use(self, levels: list[int]) -> ArrayUse:
        element = self.pick_item(self.types)
        array = Array(element, self.get_fill(element))
        if len(levels) > 1 and self.sample_bool(0.06 + self.view_rate / 4):
            fill = self.pick_item("vvc") if self.sample_bool(self.view_rate) else "r"
            self.uses.append(ArrayUse(self.add_rows(element, fill, f"p{levels[-1]}"), levels))
            return self.uses[-1]
        if self.sample_bool(0.07):
            array = Array("float", self.real_fill, "points")
        elif len(levels) > 1 and not self.is_cpp and self.sample_bool(0.15):
            array = Array(element, array.fill, "matrix", f"p{levels[-1]}")
        self.uses.append(ArrayUse(self.add_viewed_array(array), levels))
        return self.uses[-1]

    def get_flat_use(self, scope: Scope, reuse_rate: float) -> ArrayUse:
        """Returns an array of scalars whose addresses increase with the index."""
        candidates = [use for use in self.uses if self.arrays[use.number].shape == "flat"
                      and self.arrays[use.number].view != "ReverseIterator"]
        if candidates and (self.sample_bool(reuse_rate) or self.is_full()):
            return self.pick_item(candidates)
        element = self.pick_item(self.types)
        is_container = self.sample_bool(self.view_rate)
        view: View = self.pick_item(("Vector", "Span")) if is_container else "pointer"
        number = self.add_array(Array(element, self.get_fill(element), view=view))
        self.uses.append(ArrayUse(number, self.choose_levels(scope, 1)))
        return self.uses[-1]

    def create_element(self, scope: Scope, use: ArrayUse, is_read: bool) -> Node:
        array, text = self.arrays[use.number], self.create_subscript(use.number)
        levels = use.levels
        if self.should_perturb(0.3):
            levels = self.random.sample(levels, len(levels))
        if array.shape in ("matrix", "rows"):
            row = self.flatten_indices(scope, levels[:-1], is_read)
            wraps = array.fill in "vc" and self.perturb_rate > 0.05
            text += f"[(size_t)$1 % {array.pitch}]" if wraps else "[$1]"
            return make_node("lvalue", text, row, self.create_index_term(
                scope, levels[-1], is_read))
        if array.shape == "points":
            text += ("." + self.pick_item("xyz") if array.view == "pointer"
                     else f"[{self.pick_item('012')}]")
        return make_node("lvalue", text, self.flatten_indices(scope, levels, is_read))

    def pick_existing_use(self, written: bool) -> ArrayUse | None:
        uses = [use for use in self.uses if use.written == written]
        return self.pick_item(uses) if uses else None

    def is_full(self) -> bool:
        return len(self.arrays) >= MAX_ARRAYS - 8

    def create_load(self, scope: Scope) -> Node:
        use = self.pick_existing_use(True) if self.should_perturb(0.7) else None
        if not use and (self.sample_bool(0.3) or self.is_full()):
            use = self.pick_existing_use(False) or self.pick_existing_use(True)
        use = use or self.create_use(self.choose_levels(scope, self.pick_item([1, 0.7])))
        return make_node("value", "$0", self.create_element(scope, use, True))

    def create_target(self, scope: Scope, keep_rate: float) -> tuple[Node, str]:
        is_reused = self.should_perturb() or self.is_full()
        use = self.pick_existing_use(self.sample_bool(0.6)) if is_reused else None
        use = use or self.create_use(self.choose_levels(scope, keep_rate))
        use.written = True
        return self.create_element(scope, use, False), self.arrays[use.number].type

    def create_leaf(self, scope: Scope) -> Node:
        if scope.is_function:
            return make_node("value", self.pick_item([*scope.values, *scope.values, "1", "2"]))
        if leaf := self.query_features(lambda feature: feature.create_leaf(scope)):
            return leaf
        depth = len(scope.indices)
        names = [*scope.values, *(s.name for s in scope.scalars if s.depth == depth)]
        if names and self.sample_bool(0.4):
            return make_node("value", self.pick_item(names))
        if scope.privates and self.sample_bool(0.4):
            return make_node("value",
                             self.pick_item(scope.privates).replace("@", "(unsigned)$0"),
                             self.create_integer(scope))
        if self.sample_bool(0.8):
            return self.create_load(scope)
        return (self.create_integer(scope) if self.sample_bool(0.6)
                else make_node("value", self.pick_item("123")))

    def create_integer(self, scope: Scope) -> Node:
        return make_node("value",
                         self.pick_item([*(i.name for i in scope.indices), *scope.integers, "v"]))

    def create_value(self, scope: Scope, size: int = 0) -> Node:
        size = size or self.pick_item([1, 2, 2, 3, 4])
        if size == 1:
            return self.create_leaf(scope)
        left, right = self.create_value(scope, size // 2), self.create_value(
            scope, size - size // 2)
        if operation := self.query_features(lambda each: each.create_operation(scope, left, right)):
            return operation
        if self.should_perturb(0.5):
            return make_node("value", "($0 ? $1 : $2)", self.create_condition(scope), left, right)
        forms = ["($0 + $1)", "($0 + $1)", "($0 * $1)"]
        if self.should_perturb(2) and not self.has_special_values:  # these convert to integers
            forms = [
                "fabs((double)$0 - $1)", "fmaxf($0, $1)", "maxLong($0, $1)", "((long)$0 - $1)",
                "((int)$0 ^ (int)$1)", "(countHalvings($0) + $1)", "((long)$0 / (1 + (int)$1))",
                f"(({self.pick_item(list(WIDTHS))})$0 + $1)", "($0 > $1)"]
        return make_node("value", self.pick_item(forms), left, right)

    def create_condition(self, scope: Scope) -> Node:
        if self.sample_bool(0.15):
            return make_node("test", self.pick_item(["($0 && $1)", "($0 || $1)"]),
                             self.create_condition(scope), self.create_condition(scope))
        if not scope.indices or self.sample_bool(0.4):
            return make_node("test", self.pick_item(["$0 > 4", "$0 != 3", "$0 < 1", "!($0 >= 5)"]),
                             self.create_leaf(scope))
        index, other = self.pick_item(scope.indices), self.pick_item(scope.indices).name
        forms = ["@ > 0", f"@ < n{index.level} - 1", "@ % 2 == 0", f"@ <= {other}", "@ >= k",
                 f"@ != {other}", "@ == 0", f"(@ + {other}) % 3 != 1", "k > 0", "@ < 40",
                 f"@ == n{index.level} - 1"]
        return make_node("test", self.pick_item(forms).replace("@", index.name))
