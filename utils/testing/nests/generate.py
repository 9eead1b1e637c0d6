"""Generates a random nest: its directives, loops and statements, and the inputs of its runs."""

from dataclasses import replace
from random import Random

from nests.calls import Calls, observe_library_state
from nests.containers import Containers
from nests.expressions import (MAX_ARRAYS, Index, LoopHeader, NodeBuilder, Scalar, Scope,
                               make_block, make_node)
from nests.extrema import SpecialValues, create_guarded_update, render_comparison, render_min_max
from nests.host_code import HostCode, create_device_print
from nests.pointers import Pointers
from nests.tree import MAX_DEPTH, POINTER_ELEMENT_TYPES, REALS, WIDTHS, Array, Nest, Node, Run

BOUNDARY_SIZES = [
    1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 127, 128, 129, 130, 255, 256,
    257, 511, 513, 1023, 1024, 1025, 2049, 4099]
ITERATION_LIMITS = [60, 600, 2000, 5000, 20000]  # the iteration limit of each run of a nest


class Generator:
    """Generates general nests. Each subclass in `patterns` targets one schedule or analysis."""

    PERTURB_RATES: tuple[float, ...] = (0, 0.04, 0.1, 0.1, 0.2, 0.3)
    DEPTHS: tuple[int, ...] = (1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, MAX_DEPTH)
    STYLES: tuple[str, ...] = ("bare",) * 11 + ("kernels",) * 2 + ("parallel",) * 5 + ("blocks",)
    REDUCTION_RATE = 0.65  # the probability that an inner loop has a reduction
    REAL_FILLS = "fffs"
    OPERATORS: tuple[str, ...] = ("+", "+", "+", "+", "max", "min")
    FEATURE_RATES: tuple[float, ...] = (0, 0, 0, 0.1, 0.25)
    TIME_LOOP_RATE = 0.12

    def __init__(self, random: Random, is_cpp: bool):
        self.random = random
        types = random.sample([*WIDTHS, "int", "float", "double"], random.choice([1, 1, 2, 4]))
        real_fill = random.choice(self.REAL_FILLS)
        if real_fill != "f":  # a NaN has no conversion to an integer
            types = ["double"] if real_fill == "e" else random.choice([REALS, REALS[:1], REALS[1:]])
        builder = self.builder = NodeBuilder(random, random.choice(self.PERTURB_RATES),
                                             types, is_cpp, real_fill,
                                             is_cpp * random.choice([0.3, 0.7, 1]))
        builder.features = [
            Pointers(builder, random.choice(self.FEATURE_RATES)),
            Calls(builder, random.choice(self.FEATURE_RATES)),
            Containers(builder, is_cpp * random.choice(self.FEATURE_RATES[2:])),
            SpecialValues(builder, builder.has_special_values * 0.25)]
        self.sample_bool, self.pick_item = builder.sample_bool, builder.pick_item
        self.should_perturb = builder.should_perturb
        self.style, self.depth = self.pick_item(self.STYLES), self.pick_item(self.DEPTHS)
        self.perfect_depth = self.choose_perfect_depth()
        if self.style == "blocks":
            self.perfect_depth = max(self.perfect_depth, 2)
            self.depth = max(self.depth, 2)
        self.grid_depth = random.randint(2, self.perfect_depth) if self.style == "blocks" else 0
        self.asserts_parallel = self.style != "bare"
        builder.allows_cpu_fallback = not self.asserts_parallel
        self.may_alias = self.sample_bool(0.3)
        self.is_indirect = self.sample_bool(0.15)
        self.allows_data_clauses = True
        self.needs_print = self.sample_bool(0.02)
        self.loop_budget = self.depth + self.choose_extra_loop_count()

    def choose_perfect_depth(self) -> int:
        """Returns the number of perfectly nested outer loops."""
        return self.random.randint(1, self.depth)

    def choose_extra_loop_count(self) -> int:
        return self.pick_item([0, 0, 1, 2])

    def should_reduce_outermost(self) -> bool:
        return self.should_add_statement(0.25)

    def create_name(self, letter: str) -> str:
        return self.builder.create_name(letter)

    def create_sparse_bounds(self, scope: Scope) -> tuple[Node, Node]:
        offsets, row = self.builder.get_index_array("o"), scope.indices[-1].name
        return make_node("index", f"{offsets}[{row}]"), make_node("index", f"{offsets}[{row} + 1]")

    def create_bounds(self, scope: Scope) -> tuple[Node, Node]:
        level = len(scope.indices)
        lower, upper = "0", f"n{level}"
        outer = self.pick_item(scope.indices).name if level and level >= self.grid_depth else "k"
        if level >= max(self.grid_depth, 1) and self.sample_bool(0.06):
            return self.create_sparse_bounds(scope)
        if self.should_perturb(2):
            lower = self.pick_item(["0", "0", "1", "1", "k", "-2", outer, f"{outer} + 1"])
            upper = self.pick_item([
                upper, upper, f"{upper} - 1", f"{upper} + k", f"{outer} + 1", "3", "8", "33",
                f"{upper} / 2", f"minLong({upper}, {outer} + 5)"])
        return make_node("index", f"({lower})"), make_node("index", f"({upper})")

    def create_header(self, name: str) -> str:
        kind = (self.pick_item(["long", "unsigned", "size_t", "short"]) if self.should_perturb(2)
                else "int")
        form = "@ = $0; @ < $1; @++"
        if self.should_perturb(1.5):
            step = self.pick_item(["2", "3", "v"])
            form = self.pick_item([
                f"@ = $0; @ < $1; @ += {step}", "@ = $0; @ <= $1; ++@", "@ = $1 - 1; @ >= $0; @--",
                f"@ = $1; @ > $0; @ -= {step}", "@ = $0; @ != $1; @++",
                f"@ = $0; $1 >= @; @ = @ + {step}"])
        return f"for ({kind} {form.replace('@', name)})"

    def create_loop(self, scope: Scope) -> Node:
        self.loop_budget -= 1
        level, name = len(scope.indices), self.create_name("i")
        directive, is_independent = "", level < self.grid_depth
        if self.style == "parallel" and level == 0:
            is_independent = True
        elif self.asserts_parallel and not is_independent and self.sample_bool(0.5):
            directive = self.pick_item(["independent"] * 4 + ["independent vector", "seq", "auto"])
            directive, is_independent = "acc loop " + directive, "independent" in directive
        bounds = self.create_bounds(scope)
        header = LoopHeader(self.create_header(name) + " {", bounds)
        if not directive and not is_independent:  # OpenACC requires a canonical loop
            header = self.builder.query_features(
                lambda feature: feature.create_loop_header(scope, name, bounds)) or header
        inner = replace(scope, indices=(*scope.indices, Index(name, level)),
                        values=(*scope.values, *header.values))
        is_perfect = level + 1 < self.perfect_depth
        body = make_block(self.create_loop(inner)) if is_perfect else self.create_body(inner)
        return Node("loop", header.text + "\n$2\n}", (*header.parts, body), name,
                    directive=directive, is_independent=is_independent)

    def declare_scalar(self, scope: Scope) -> tuple[Node, Scope]:
        kind, name = self.pick_item(self.builder.types), self.create_name("s")
        operators = list(self.OPERATORS)
        if kind not in REALS:
            operators += ["^", "|", "&", "||", "&&"]
        if not self.asserts_parallel:
            operators += ["argmin", "argmax", "last"]
        scalar = Scalar(name, kind, self.pick_item(operators), len(scope.indices))
        start = {"min": "99", "argmin": "99", "&": "127", "&&": "1"}.get(scalar.operator, "0")
        if self.builder.has_special_values and self.sample_bool(0.5):
            start = self.pick_item(["INFINITY" if "min" in scalar.operator else "-INFINITY"] * 3
                                   + ["NAN", "-0.0", "-99"])
        initializer = (self.builder.create_value(scope, 1) if self.should_perturb(2)
                       else make_node("value", start))
        if scalar.operator in ("||", "&&"):
            initializer = make_node("value", start)
        text = f"{kind} {name} = $0;" + f"\nint {name}at = -1;" * scalar.operator.startswith("arg")
        return (Node("statement", text, (initializer,), name),
                replace(scope, scalars=(*scope.scalars, scalar)))

    def create_operand(self, scope: Scope) -> Node:
        """Returns the value that a statement stores or reduces."""
        return self.builder.create_value(scope)

    def create_update(self, scope: Scope, scalar: Scalar, value: Node | None = None) -> Node:
        s, operator, candidate = scalar.name, scalar.operator, self.create_name("t")
        value = value or self.create_operand(scope)
        if not self.asserts_parallel and self.should_perturb(0.3):
            return make_node(
                "statement",
                self.pick_item([
                    f"{s} = $0 - {s};", f"{s} = {s} > 5 ? 1 : $0;", f"{s} += $0;", f"{s} = $0;"]),
                value)
        if operator in ("min", "max"):
            text = render_min_max(self.builder, operator, scalar.type, s, candidate,
                                  not self.asserts_parallel)
        elif operator.startswith("arg"):
            index = self.pick_item(scope.indices).name
            condition = render_comparison(self.builder, operator[3:], s, candidate)
            text = self.pick_item(
                [f"if ({condition}) {{\n{s} = {candidate};\n{s}at = {index};\n}}"] * 3 + [
                    f"{s}at = {condition} ? {index} : {s}at;\n"
                    + render_min_max(self.builder, operator[3:], scalar.type, s, candidate, True)])
        elif operator == "last":
            text = self.pick_item([
                f"if ({candidate} > 6) {s} = {candidate};", f"{s} = {candidate};"])
        elif operator in ("||", "&&") and not self.asserts_parallel and self.sample_bool(0.6):
            # The operand hangs, traps or reads unmapped memory in iterations that skip it.
            operand = self.pick_item(["countCollatzSteps($0) > 2", "60 / (int)$0 < 25", "$0 > 2"])
            return Node("statement", f"{s} = {s} {operator} {'!' * (operator == '&&')}({operand});",
                        (value,), updates=f"{operator}:{s}")
        elif operator in ("||", "&&"):
            text = f"{s} = {s} {operator} {candidate} {'>' if operator == '||' else '!='} 17;"
        else:
            text = self.pick_item([
                f"{s} {operator}= {candidate};", f"{s} = {candidate} {operator} {s};"])
        return Node("statement", f"{scalar.type} {candidate} = $0;\n{text}", (value,),
                    updates=f"{operator}:{s}")

    def create_store(self, scope: Scope, value: Node | None = None) -> Node:
        accumulates = value is None and not self.asserts_parallel and self.sample_bool(0.25)
        lvalue, kind = self.builder.create_target(
            scope, 0.65 if accumulates or self.should_perturb(0.3) else 1)
        forms = ["$0 += $1;"] * 3 + ([] if accumulates else ["$0 = $1;"] * 8)
        if self.should_perturb(2):
            forms = ["$0 -= $1;", "if ($1 > $0) $0 = $1;", "$0 = 1;", "$0 = $0 * 2 + $1;"]
            forms += [] if kind in REALS else ["$0 ^= (int)$1;", "$0 |= (int)$1;", "$0++;"]
        return make_node("statement", self.pick_item(forms), lvalue,
                         value or self.create_operand(scope))

    def create_histogram(self, scope: Scope) -> Node:
        if not self.asserts_parallel and self.sample_bool(0.3):
            return create_guarded_update(self.builder, scope)
        kind = self.pick_item(
            ["int", "unsigned", "long"] if self.asserts_parallel else self.builder.types)
        fill = "a" if self.asserts_parallel else self.builder.get_fill(kind)
        subscript = self.builder.flatten_indices(scope, self.builder.choose_levels(scope, 0.9),
                                                 True)
        key = make_node("index", self.builder.get_index_array("k") + "[$0]", subscript)
        if self.sample_bool(0.2):
            key = make_node("index", "($0 * 3 + $1 % 3)", key, self.builder.create_integer(scope))
        lvalue = make_node("lvalue", f"a{self.builder.add_array(Array(kind, fill))}[$0]", key)
        text = self.pick_item(["$0 += $1;", "$0++;", "$0 -= $1;"])
        value = make_node("value", f"({kind})$0", self.builder.create_value(scope))
        return Node("statement", text, (lvalue, value),
                    directive="acc atomic" * self.asserts_parallel)

    def declare_local(self, scope: Scope) -> tuple[Node, Scope]:
        name, kind = self.create_name("t"), self.pick_item(self.builder.types)
        if self.should_perturb():
            length, index = self.pick_item(["4", "4", "40", "v"]), self.create_name("i")
            text = (
                f"{kind} {name}[{length}];\nfor (int {index} = 0; {index} < {length}; {index}++) "
                f"{name}[{index}] = {index} + $0;")
            inner = replace(scope, privates=(*scope.privates, f"{name}[@ % {length}]"))
        elif self.should_perturb():
            text = f"const int {name} = (unsigned)$0 % 5;"
            inner = replace(scope, integers=(*scope.integers, name))
        else:
            text = f"const {kind} {name} = $0;"
            inner = replace(scope, values=(*scope.values, name))
        return Node("statement", text, (self.builder.create_value(scope),), name), inner

    def create_statement(self, scope: Scope) -> Node:
        """Returns a statement that has no loop and adds no declaration to `scope`."""
        if self.should_perturb():
            first = make_block(self.create_statement(scope))
            if self.sample_bool(0.3):
                return make_node("statement", "if ($0) {\n$1\n} else {\n$2\n}",
                                 self.builder.create_condition(scope), first,
                                 make_block(self.create_statement(scope)))
            return make_node("statement", "if ($0) {\n$1\n}", self.builder.create_condition(scope),
                             first)
        if scope.indices and self.should_perturb(0.3):
            jump = "break" if not self.asserts_parallel and self.sample_bool(0.3) else "continue"
            return make_node("statement", f"if ($0) {jump};", self.builder.create_condition(scope))
        outer_scalars = [s for s in scope.scalars if s.depth < len(scope.indices)]
        if outer_scalars and self.sample_bool(0.3):
            return self.create_update(scope, self.pick_item(outer_scalars))
        if scope.indices and len(self.builder.arrays) < MAX_ARRAYS - 4 and self.sample_bool(0.08):
            return self.create_histogram(scope)
        statement = self.builder.query_features(lambda feature: feature.create_statement(scope))
        return statement or self.create_store(scope)

    def store_results(self, scope: Scope, scalar: Scalar) -> list[Node]:
        names = [scalar.name] + [scalar.name + "at"] * scalar.operator.startswith("arg")
        return [self.create_store(scope, make_node("value", name)) for name in names]

    def should_add_statement(self, probability: float) -> bool:
        """Returns whether to add a statement beyond those that the nest's pattern requires."""
        return self.sample_bool(probability)

    def create_body(self, scope: Scope) -> Node:
        level, statements = len(scope.indices), []
        if self.should_add_statement(0.2):
            declaration, scope = self.declare_local(scope)
            statements.append(declaration)
        if level >= self.depth:
            innermost = [s for s in scope.scalars if s.depth == scope.scalars[-1].depth]
            statements += [self.create_update(scope, scalar) for scalar in innermost]
            if self.needs_print:
                self.needs_print = False
                statements.append(create_device_print(self.builder, scope))
            extra_count = (self.should_add_statement(0.25) if innermost
                           else 1 + self.should_add_statement(0.4) * self.pick_item([1, 2]))
            return make_block(*statements,
                              *(self.create_statement(scope) for _ in range(extra_count)))
        if self.should_add_statement(0.2):
            statements.append(self.create_statement(scope))
        while True:
            statements += self.create_reduction_loop(scope, self.REDUCTION_RATE)
            if self.loop_budget <= 0 or self.builder.is_full():
                return make_block(*statements)
            # A later loop at this level may read the reduction results of this one.
            scope = replace(scope, values=(*scope.values, *(
                s.declares for s in statements if s.declares.startswith("s"))))

    def create_reduction_loop(self, scope: Scope, probability: float) -> list[Node]:
        statements, inner = [], scope
        for _ in range(self.sample_bool(probability) * self.pick_item([1, 1, 1, 2])):
            declaration, inner = self.declare_scalar(inner)
            statements.append(declaration)
        loop = self.create_loop(inner)
        if not scope.indices:
            loop = self.create_construct(loop, inner)
        elif self.should_perturb(0.5):
            loop = make_node("statement", "if ($0) {\n$1\n}", self.builder.create_condition(scope),
                             make_block(loop))
        statements.append(loop)
        for scalar in inner.scalars[len(scope.scalars):]:
            statements += self.store_results(scope, scalar)
        return statements

    def create_clauses(self) -> str:
        written = {use.number for use in self.builder.uses if use.written}
        targets = {
            array.target for array in self.builder.arrays if array.fill in POINTER_ELEMENT_TYPES}
        text, clause_rate = "", self.pick_item([0, 0, 0, 0.5, 1]) * self.allows_data_clauses
        for n, array in enumerate(self.builder.arrays):
            if (array.shape, array.view) == ("flat", "pointer") and n not in targets and (
                    self.sample_bool(clause_rate)):
                is_input = array.fill in "kpo" or not (n in written or self.may_alias) and any(
                    use.number == n for use in self.builder.uses)
                text += f" copy{'in' * is_input}(a{n}[in->first[{n}]:in->count[{n}]])"
        return text

    def create_time_loop(self, first_nest: Node, scope: Scope) -> Node:
        """Returns a loop around `first_nest` and up to two more nests, with host code between."""
        step = self.create_name("i")
        host_code = HostCode(self.builder, not self.asserts_parallel, self.is_indirect)
        self.allows_data_clauses = False
        self.perfect_depth = self.depth = min(self.depth, 2)
        scope = Scope(values=(step, *(scalar.name for scalar in scope.scalars)))
        statements = [*host_code.create_statements(scope), first_nest]
        for _ in range(self.pick_item([0, 1, 1, 2])):
            declaration, scope = self.declare_local(scope)
            statements += [declaration, *host_code.create_statements(scope)]
            self.needs_print = self.sample_bool(0.15)
            statements.append(self.create_loop(scope))
        return Node("statement", f"for (int {step} = 0; {step} < 3; {step}++) {{\n$0\n}}",
                    (make_block(*statements, *host_code.create_statements(scope)),))

    def create_construct(self, loop: Node, scope: Scope) -> Node:
        """Attaches the compute directive to the outermost `loop`."""
        if self.style == "blocks":
            threads = self.random.randint(max(1, self.grid_depth - 3), min(3, self.grid_depth - 1))
            directive = f"loopgrid blocks({self.grid_depth - threads}) threads({threads})"
            return replace(loop, directive=directive + self.create_clauses())
        if self.style == "parallel":
            launch = self.pick_item([" num_gangs(3)", " vector_length(96)", " num_workers(2)"])
            return replace(loop, directive="acc parallel loop" + launch * self.should_perturb(2)
                           + self.create_clauses())
        body = make_block(loop)
        if self.sample_bool(self.TIME_LOOP_RATE):
            body = make_block(self.create_time_loop(loop, scope))
        elif self.should_add_statement(0.15):  # adjacent nests, with serial code between them
            self.perfect_depth = self.depth = min(self.depth, 2)
            self.builder.perturb_rate += 0.1
            body = make_block(loop, *[self.create_store(Scope())] * self.sample_bool(0.3),
                              self.create_loop(Scope()))
        directive = "acc kernels" if self.style == "kernels" else "loopgrid"
        return Node("statement", "{\n$0\n}", (body,), directive=directive + self.create_clauses())

    def choose_extents(self, depth: int, iterations: int) -> list[int]:
        extents = [2] * MAX_DEPTH
        for position, level in enumerate(self.random.sample(range(depth), depth)):
            limit = iterations // 2 ** (depth - 1 - position)
            candidates = [edge for edge in BOUNDARY_SIZES if edge <= max(limit, 2)]
            is_last = position == depth - 1
            extents[level] = self.pick_item(candidates[-4:] if is_last else candidates)
            iterations //= extents[level]
        return extents

    def create_run(self, depth: int, iterations: int) -> Run:
        extents = self.choose_extents(depth, iterations)
        if self.sample_bool(0.04):
            extents[self.random.randrange(depth)] = 0
        pad = self.pick_item([[0], [0], [0, 1, 2, 4], [4], [8], [-1, 0, 3]])
        pitches = [max(1, extent + self.pick_item(pad)) for extent in extents]
        parameters = [
            self.pick_item([0, 1, 2, 5, -1, 70]),
            self.pick_item([1, 1, 2, 3, 0, -1]),
            self.pick_item([1, 7, 64, 300, 20000]),
            self.pick_item([1, 2, 5, 37])]
        placements: list[tuple[int, int]] = []
        may_alias, is_aligned = self.may_alias and self.sample_bool(0.5), self.sample_bool(0.6)
        for number, array in enumerate(arrays := self.builder.arrays):
            compatible = [n for n in range(number) if arrays[n] == array and array.fill in "ifse"]
            if may_alias and compatible and self.sample_bool(0.5):
                offset = self.pick_item([0, 0, 1, -1, 4, extents[0], -extents[0], 30000])
                buffer, start = placements[self.pick_item(compatible)]
                field_count = 3 if array.shape == "points" else 1  # structs cannot partly overlap
                placements.append((buffer, start + offset * field_count))
            else:
                has_offset = not is_aligned and array.fill not in "vcl"  # multiword elements
                placements.append((number, has_offset * self.pick_item([0, 1, 2, 3])))
        return Run(self.random.randrange(1000), (*extents, *pitches, *parameters),
                   tuple(placements))

    def create_nest(self) -> Nest:
        depth = self.depth
        body = make_block(*self.create_reduction_loop(Scope(), self.should_reduce_outermost()))
        if self.sample_bool(0.06) and not self.asserts_parallel:
            body = observe_library_state(self.builder, body)
        runs = tuple(self.create_run(depth, iterations) for iterations in ITERATION_LIMITS)
        return Nest(body, tuple(self.builder.arrays), self.pick_item(["int", "int", "int", "long"]),
                    self.is_indirect, self.builder.is_cpp, tuple(self.builder.functions), runs)
