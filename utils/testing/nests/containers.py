"""C++ only: the members and iterators of rows, reference wrappers, algorithms and lambdas."""

from nests.expressions import Feature, LoopHeader, Scope, make_block, make_node
from nests.tree import Array, Node


class Containers(Feature):
    def create_row(self, scope: Scope, is_ragged: bool,
                   fill_choices: str = "vvc") -> tuple[Node, str]:
        """Returns a vector or span, and its element type. Only a ragged row may be empty."""
        builder = self.builder
        candidates = [
            use for use in builder.uses if builder.arrays[use.number].fill in fill_choices]
        if candidates and builder.sample_bool(0.4):
            use = builder.pick_item(candidates)
            number, levels = use.number, use.levels[:-1]
        else:
            pitch = "-" * is_ragged + f"p{min(len(scope.indices), 5)}"
            number = builder.add_rows(builder.pick_item(builder.types),
                                      builder.pick_item(fill_choices), pitch)
            levels = builder.choose_levels(scope, 1)
        return (make_node("lvalue", builder.create_subscript(number),
                          builder.flatten_indices(scope, levels,
                                                  True)), builder.arrays[number].type)

    def create_references(self, scope: Scope, array_count: int) -> list[Node]:
        """Returns an element of the target, and one of each of `array_count` reference arrays."""
        builder = self.builder
        target = builder.get_flat_use(scope, 0.4)
        array = Array(builder.arrays[target.number].type, "q", "references", "", target.number)
        return [
            builder.create_element(scope, target, True),
            *(make_node("lvalue", builder.create_subscript(builder.add_viewed_array(array)),
                        builder.flatten_indices(scope, target.levels, True))
              for _ in range(array_count))]

    def create_leaf(self, scope: Scope) -> Node:
        builder = self.builder
        if builder.sample_bool(0.15):
            forms = ["$1.get()", "(&$1.get() == &$0)", "(&$1.get() != &$0 ? $1.get() : $0 + 1)"]
            return make_node("value", builder.pick_item(forms), *self.create_references(scope, 1))
        if builder.sample_bool(0.08):
            return make_node(
                "value",
                builder.pick_item(["$0.empty()", "($0.begin() == $0.end())", "((int)$0.size())"]),
                self.create_row(scope, True, "l")[0])
        is_ragged = builder.sample_bool(0.5)
        row, element_type = self.create_row(scope, is_ragged)
        forms = ["((int)$0.size())", "$0.empty()", "($0.empty() ? 1 : $0.back())",
                 "((int)($0.end() - $0.begin()))", "($0.size() > 1 ? $0[$0.size() / 2] : 0)",
                 f"std::accumulate($0.begin(), $0.end(), ({element_type})0)",
                 "((int)(std::max_element($0.begin(), $0.end()) - $0.begin()))",
                 "((int)std::count_if($0.rbegin(), $0.rend(), [](auto x) { return x > 4; }))"]
        if not is_ragged:
            forms += ["$0.front()", "($0.back() + (int)$0.size())", "(*$0.rbegin())",
                      "$0.data()[1]", "(*std::min_element($0.begin(), $0.end()))",
                      "$0.end()[-2]"]
        return make_node("value", builder.pick_item(forms), row)

    def create_operation(self, scope: Scope, left: Node, right: Node) -> Node:
        element_type = self.builder.pick_item(self.builder.types)
        forms = ["[&] { return $0 + $1; }()", "[](auto x, auto y) { return x * 2 + y; }($0, $1)",
                 "[&](const auto &x) { return x > 4 ? x : $1; }($0)", "std::plus<>()($0, $1)",
                 f"({element_type})std::max<{element_type}>($0, $1)",
                 f"({element_type})std::min<{element_type}>($0, $1)",
                 f"({element_type})(std::array<{element_type}, 2>{{({element_type})$0, "
                 f"({element_type})$1}})[($0 > 4)]"]
        return make_node("value", self.builder.pick_item(forms), left, right)

    def create_statement(self, scope: Scope) -> Node:
        builder, name = self.builder, self.builder.create_name("t")
        if builder.sample_bool(0.3):
            forms = ["if ($1.get() > 3) ASSIGN($2, $1);", "ASSIGN($2, $1);", "$1.get() += $3;",
                     "$2.get() = $1.get() + $3;"]
            return make_node("statement", builder.pick_item(forms), *self.create_references(
                scope, 2), builder.create_value(scope))
        if builder.sample_bool(0.3):
            store = make_node("statement", f"{name} = $0;", builder.create_value(scope))
            return make_node("statement", f"[&](auto &{name}) {{\n$1\n}}($0);",
                             builder.create_target(scope, 1)[0], make_block(store))
        forms = [f"for (auto &{name} : $0) {name} += $1;", "if (!$0.empty()) $0.back() = $1;",
                 f"std::for_each($0.rbegin(), $0.rend(), [&](auto &{name}) {{ {name} = $1; }});",
                 "std::reverse($0.begin(), $0.end());",
                 "std::partial_sum($0.begin(), $0.end(), $0.begin());",
                 "if ($0.size() > 1) std::swap($0.front(), $0.back());"]
        return make_node("statement", builder.pick_item(forms),
                         self.create_row(scope, builder.sample_bool(0.5))[0],
                         builder.create_value(scope))

    def create_loop_header(self, scope: Scope, index: str,
                           bounds: tuple[Node, Node]) -> LoopHeader:
        builder, cursor = self.builder, self.builder.create_name("t")
        if scope.indices and builder.sample_bool(0.7):
            sequence, bounds = "$0", (self.create_row(scope,
                                                      builder.sample_bool(0.5))[0], bounds[1])
            declaration, first = "", ""
        else:
            sequence = builder.create_name("t")
            begin = f"&a{builder.get_flat_use(scope, 0.2).number}[0] + $0"
            declaration = (f"if (auto {sequence} = "
                           f"std::span({begin}, maxLong((long)$1 - $0, 0)); 1)\n")
            first = "$0 + "
        header, position, element = builder.pick_item([
            ("auto &@ : #", "&@ - #.data()", "@"), ("const auto &@ : #", "&@ - #.data()", "@"),
            ("auto @ = #.begin(); @ != #.end(); ++@", "@ - #.begin()", "(*@)"),
            ("auto @ = #.rbegin(); @ != #.rend(); ++@", "#.rend() - @ - 1", "(*@)"),
            ("size_t @ = 0; @ < #.size(); @++", "@", "")])
        text = f"for ({header}) {{\nconst int {index} = {first}({position});"
        return LoopHeader(declaration + text.replace("@", cursor).replace("#", sequence), bounds,
                          (element.replace("@", cursor),) if element else ())
