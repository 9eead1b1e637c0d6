"""Generators of the loop patterns that rare schedules need, and the choice of one for a seed."""

from dataclasses import replace
from random import Random

from nests.expressions import MAX_ARRAYS, Scalar, Scope, ArrayUse, make_block, make_node
from nests.extrema import create_guarded_update
from nests.generate import Generator
from nests.tree import Array, Nest, Node, render_node


class Pattern(Generator):
    """A generator with a fixed loop structure and few perturbations."""

    PERTURB_RATES: tuple[float, ...] = (0, 0, 0.02, 0.05, 0.1)
    STYLES: tuple[str, ...] = ("bare", "bare", "kernels", "parallel")
    REDUCTION_RATE = 0.95
    FEATURE_RATES: tuple[float, ...] = (0, 0, 0, 0.03, 0.1)
    TIME_LOOP_RATE = 0.04

    def choose_perfect_depth(self) -> int:
        return self.depth - 1

    def choose_extra_loop_count(self) -> int:
        return 0

    def should_add_statement(self, probability: float) -> bool:
        return self.sample_bool(probability / 3)


class Product(Pattern):
    """Two operands, each reused along one loop. Tests the tile schedule."""

    DEPTHS = (3, 3, 4)

    def choose_operand_levels(self, excluded_level: int) -> list[int]:
        levels = [level for level in range(self.depth) if level != excluded_level]
        return self.random.sample(levels, len(levels))

    def create_operand(self, scope: Scope) -> Node:
        if len(scope.indices) < max(self.depth, 3):
            return super().create_operand(scope)
        uses = [
            self.builder.create_use(self.choose_operand_levels(self.depth - distance))
            for distance in (2, 3)]
        return make_node("value", self.pick_item(["($0 * $1)", "($0 + $1)", "minLong($0, $1)"]),
                         *(self.builder.create_element(scope, use, True) for use in uses))

    def choose_extents(self, depth: int, iterations: int) -> list[int]:
        extents = super().choose_extents(depth, iterations)
        if self.sample_bool(0.4):
            sides, inner = self.pick_item([([64, 65, 70], [1, 9, 17, 33]),
                                           ([128, 129, 132], [1, 8, 9]), ([1, 5, 17], [300, 1025])])
            extents[:depth] = [*[1] * (depth - 3), self.pick_item(sides), self.pick_item(sides),
                               self.pick_item(inner)]
        return extents


class Triangle(Product):
    def create_bounds(self, scope: Scope) -> tuple[Node, Node]:
        level = len(scope.indices)
        if level == 0 or level != self.depth - 2:
            return super().create_bounds(scope)
        diagonal = scope.indices[-1].name + self.pick_item(["", " + 1", " + k", " - 3"])
        lower, upper = self.pick_item([("0", diagonal), (diagonal, f"n{level}"),
                                       ("1", f"n{level} - ({diagonal})")])
        return make_node("index", f"({lower})"), make_node("index", f"({upper})")

    def choose_extents(self, depth: int, iterations: int) -> list[int]:
        extents = super().choose_extents(depth, iterations)
        if self.sample_bool(0.7):  # the inner extent covers the triangle
            side = min(extents[depth - 3], 132)
            extents[depth - 3:depth - 1] = [side, side + self.pick_item([0, 0, 5])]
        return extents


class NestedReduction(Product):
    """A reduction over inner reductions. Tests teams that interleave the inner ones."""

    def choose_perfect_depth(self) -> int:
        return self.depth - 2

    def choose_operand_levels(self, excluded_level: int) -> list[int]:
        return sorted(super().choose_operand_levels(excluded_level))

    def store_results(self, scope: Scope, scalar: Scalar) -> list[Node]:
        outer = [each for each in scope.scalars if each.depth == len(scope.indices) - 1]
        return ([self.create_update(scope, each, make_node("value", scalar.name)) for each in outer]
                or super().store_results(scope, scalar))


class MultiPass(Pattern):
    """Several loops over one row or column. Tests rows in registers and multiphase launches."""

    DEPTHS = (2, 2, 3)
    row: ArrayUse | None = None

    def choose_extra_loop_count(self) -> int:
        return self.pick_item([1, 1, 2])

    def create_operand(self, scope: Scope) -> Node:
        if len(scope.indices) < self.depth:
            return super().create_operand(scope)
        self.row = self.row or self.builder.create_use(self.builder.choose_levels(scope, 1))
        other = (make_node("value", self.pick_item(scope.values)) if scope.values
                 else self.builder.create_leaf(scope))
        return make_node("value", self.pick_item([
            "$0", "($0 + $1)", "minLong($0, $1)", "($0 > $1)"]),
                         self.builder.create_element(scope, self.row, True), other)

    def create_reduction_loop(self, scope: Scope, probability: float) -> list[Node]:
        is_last = scope.indices and self.loop_budget == 1
        return super().create_reduction_loop(scope, 0.3 if is_last else probability)

    def choose_extents(self, depth: int, iterations: int) -> list[int]:
        extents = super().choose_extents(depth, iterations)
        if iterations > 2000 and self.sample_bool(0.4):
            extents[:depth] = [
                *[1] * (depth - 2),
                self.pick_item([1, 2]),
                self.pick_item([9001, 36000])]
        return extents


class ProducerConsumer(MultiPass):
    """Each inner loop reads the previous one's output. Tests fusion and array privatization."""

    PERTURB_RATES = (0, 0.05, 0.1, 0.2)
    STYLES = ("bare",)

    def create_store(self, scope: Scope, value: Node | None = None) -> Node:
        if len(scope.indices) < self.depth or (self.loop_budget == 0 and self.sample_bool(0.8)):
            return super().create_store(scope, value)
        value = self.create_operand(scope) if self.row else self.builder.create_value(scope)
        if not self.row or self.sample_bool(0.5):
            self.row = self.builder.create_use(list(range(self.depth))[self.pick_item([0, 1, -1]):])
        self.row.written = True
        return make_node("statement", "$0 = $1;", self.builder.create_element(
            scope, self.row, False), value)

    def create_reduction_loop(self, scope: Scope, probability: float) -> list[Node]:
        return Generator.create_reduction_loop(self, scope, 0.2)


class Idioms(Pattern):
    """Statements other than assignments: pointer increments, `memmove`, `switch` and `while`."""

    PERTURB_RATES = (0, 0.05, 0.1, 0.2)
    DEPTHS = (1, 1, 2, 3)
    REDUCTION_RATE = 0.3
    FORMS = [
        "{T} *{t} = &$0;\nfor (int {j} = 0; {j} < {n}; {j}++) *{t}++ = $2 + {j};",
        "for ({T} *{t} = &$0, *{j} = &$1; {t} != &$0 + {n}; {t}++) *{t} += *{j}++;",
        "CLEAR(&$0, {n});", "MOVE(&$0, &$1, {n});", "CLEAR(&$0, 2);\n$0 += $2;",
        "MOVE(&$0, &$1, 2);\n$1 = $2;", "*($3 ? &$0 : &$1) = $2;", "$0 = *($3 ? &$0 : &$1) + 1;",
        "const {T} {t} = $0;\n$0 = $1;\n$1 = {t};",
        "switch ((int)$2 % 4) {{\ncase 0: $0 = 1;\nbreak;\ncase 2: $1 += 2;\ndefault: $0 = 3;\n}}",
        "for (unsigned {t} = $2; {t} > 3; {t} /= 2) $0 += {t};",
        "int {t} = 0;\nwhile ({t} < {n} && (&$1)[{t}] < 8) {t}++;\n$0 = {t};",
        "if ($3) goto {j};\n$0 = $2;\n{j}: $1 += 1;",
        "{T} {t}[2];\nMOVE({t}, &$1, 2);\n$0 = {t}[$3 ? 0 : 1];",
    ]

    def create_row_start(self, scope: Scope, kind: str) -> Node:
        """Returns the first element of a row of type `kind`."""
        fill = self.builder.get_fill(kind)
        compatible = [
            use for use in self.builder.uses
            if self.builder.arrays[use.number] == Array(kind, fill)]
        if not compatible or not self.should_perturb():
            levels = [*self.builder.choose_levels(scope, 1), len(scope.indices)]
            compatible = [ArrayUse(self.builder.add_array(Array(kind, fill)), levels)]
            self.builder.uses += compatible
        use = self.pick_item(compatible)
        use.written = True
        return self.builder.create_element(scope, use, False)

    def create_statement(self, scope: Scope) -> Node:
        if self.builder.is_full() or self.sample_bool(0.2):
            return super().create_statement(scope)
        kind = self.pick_item(self.builder.types)
        text = self.pick_item(self.FORMS).format(
            T=kind, t=self.create_name("w"), j=self.create_name("w"), n=f"n{len(scope.indices)}")
        return make_node("statement", "{\n" + text + "\n}", self.create_row_start(scope, kind),
                         self.create_row_start(scope, kind), self.builder.create_value(scope),
                         self.builder.create_condition(scope))

    def choose_extents(self, depth: int, iterations: int) -> list[int]:
        return super().choose_extents(depth + 1, iterations)


class Sparse(Pattern):
    """Rows whose bounds are loaded from an offset array."""

    DEPTHS = (2,)
    REDUCTION_RATE = 0.8

    def create_bounds(self, scope: Scope) -> tuple[Node, Node]:
        return self.create_sparse_bounds(scope) if scope.indices else super().create_bounds(scope)

    def create_operand(self, scope: Scope) -> Node:
        if len(scope.indices) < self.depth:
            return super().create_operand(scope)
        return make_node("value", "($0 + $1)",
                         self.builder.create_element(scope, self.builder.create_use([1]), True),
                         self.builder.create_leaf(scope))


class ReductionCandidate(Pattern):
    """Random combinations of scalar updates. Many resemble reductions, but few are."""

    DEPTHS = (1, 1, 2)
    STYLES = ("bare",)
    CONDITIONS = ["{x} > {s}"] * 5 + [
        "{x} >= {s}", "{y} > {s}", "{x} < {s}", "{s} < 40", "{s}", "!{s}", "{x} == {s}", "{y} > 4",
        "{i} % 3", "{load} > 2"]
    STEPS = ["{s} = {x};"] * 4 + ["{at} = {i};"] * 2 + [
        "{s} = {x};\n{at} = {i};", "{s} = {x} > {s} ? {x} : {s};", "{s} = maxLong({s}, {x});",
        "{s} = {y};", "{s} += {x};", "{s}++;", "{s} = 1;", "{s} = 0;", "{s} += {s} > 3;",
        "{s} = {s} || {x} > 9;", "{s} = !{s};", "{at}++;", "{at} = {load};", "continue;",
        "{out}[(long){s}] = {x};", "{out}[{i}] = {s};", "{s} += k;", "{s} -= 2;",
        "{out}[{i}] = {y};", "{out}[{i}] += 1;"]

    def choose_perfect_depth(self) -> int:
        return self.random.randint(1, self.depth)

    def should_reduce_outermost(self) -> bool:
        return True

    def declare_scalar(self, scope: Scope) -> tuple[Node, Scope]:
        kind, name = self.pick_item(self.builder.types), self.create_name("s")
        text = f"{kind} {name} = {self.pick_item('0159')};\nint {name}at = -1;"
        scalar = Scalar(name, kind, "argmin", len(scope.indices))
        return Node("statement", text, (), name), replace(scope, scalars=(*scope.scalars, scalar))

    def choose_variable(self, scope: Scope, scalar: Scalar) -> str:
        """Returns the name of `scalar`, or an array element to update instead."""
        if self.sample_bool(0.6):
            return scalar.name
        number = self.builder.add_array(Array(scalar.type, self.builder.get_fill(scalar.type)))
        index = scope.indices[0].name
        subscripts = ["1", index, self.builder.get_index_array("k") + f"[{index}]"]
        return f"a{number}[{self.pick_item(subscripts)}]"

    def create_step(self, scope: Scope, names: dict[str, str], depth: int) -> Node:
        def format_form(forms: list[str]) -> str:
            return self.pick_item(forms).format(**names, i=self.pick_item(scope.indices).name)

        if depth == 0 or self.sample_bool(0.3):
            return make_node("statement", format_form(self.STEPS))
        steps = [
            make_block(*(self.create_step(scope, names, depth - 1)
                         for _ in range(self.pick_item([1, 1, 2]))))
            for _ in range(self.pick_item([1, 1, 1, 2]))]
        test = format_form(self.CONDITIONS)
        if self.sample_bool(0.25):
            test += self.pick_item([" && ", " || "]) + format_form(self.CONDITIONS)
        return make_node("statement", "if ($0) {\n$1\n}" + " else {\n$2\n}" * (len(steps) - 1),
                         make_node("test", test), *steps)

    def create_update(self, scope: Scope, scalar: Scalar, value: Node | None = None) -> Node:
        names = {"s": self.choose_variable(scope, scalar), "at": scalar.name + "at",
                 "x": self.create_name("t"), "y": self.create_name("t")}
        values = [Node("statement", f"const {scalar.type} {names[each]} = $0;",
                       (self.builder.create_value(scope, 2),), names[each]) for each in "xy"]
        names["load"] = render_node(self.builder.create_load(scope), False)
        names["out"] = f"a{self.builder.add_array(Array('long', 'i'))}"
        return make_block(
            *values,
            *(self.create_step(scope, names, self.pick_item([1, 1, 2, 3]))
              for _ in range(self.pick_item([1, 1, 2]))))


class Extrema(Pattern):
    """Minima and maxima of scalars and of array elements, on NaNs, infinities and signed zeros."""

    DEPTHS = (1, 1, 1, 2, 2, 3)
    STYLES: tuple[str, ...] = ("bare",) * 5 + ("kernels", "parallel")
    REAL_FILLS = "ssse"
    REDUCTION_RATE = 0.6
    OPERATORS: tuple[str, ...] = ("min", "max") * 2

    def choose_perfect_depth(self) -> int:
        return self.random.randint(1, self.depth)

    def should_reduce_outermost(self) -> bool:
        return self.perfect_depth == self.depth and (self.asserts_parallel or self.sample_bool(0.5))

    def create_operand(self, scope: Scope) -> Node:
        return (self.builder.create_load(scope) if self.sample_bool(0.7)
                else super().create_operand(scope))

    def create_statement(self, scope: Scope) -> Node:
        if scope.indices and not self.asserts_parallel and self.sample_bool(0.8):
            return create_guarded_update(self.builder, scope)
        return super().create_statement(scope)


class ShortCircuits(Extrema):
    """`||` and `&&` reductions, whose serial loop skips most evaluations of the operand."""

    STYLES = ("bare",)
    REAL_FILLS = "f"
    OPERATORS = ("||", "&&") * 5


class TimeLoop(Generator):
    """Small nests in a time loop, with host code between them."""

    DEPTHS = (1, 1, 2)
    PERTURB_RATES = (0, 0, 0.04)
    STYLES = ("bare", "bare", "bare", "kernels")
    TIME_LOOP_RATE = 1


class Indirections(Generator):
    """Shallow nests in which most expressions have pointers, containers or calls."""

    DEPTHS = (1, 1, 2, 2, 3)
    PERTURB_RATES = (0, 0, 0.04, 0.1)
    FEATURE_RATES = (0, 0, 0.1, 0.4, 0.4)


GENERATORS = [
    *[Generator] * 20, *[Indirections] * 8, *[Extrema] * 5, *[TimeLoop] * 4,
    *[ReductionCandidate, Idioms, MultiPass] * 3, *[Product, NestedReduction, ProducerConsumer] * 2,
    Triangle, Sparse, ShortCircuits]


def generate_random_nest(seed: int, is_cpp: bool) -> Nest:
    random = Random(seed)
    while True:
        nest = random.choice(GENERATORS)(random, is_cpp).create_nest()
        if len(nest.arrays) <= MAX_ARRAYS:
            return nest
