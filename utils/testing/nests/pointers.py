"""Pointers as values: compared, subtracted, selected, cast to integers, copied and stored."""

import re
from dataclasses import dataclass, field, replace

from nests.expressions import Feature, LoopHeader, Scope, ArrayUse, make_node
from nests.tree import Array, Node


@dataclass
class Pointers(Feature):
    """All pointers in one expression point into one array, the `target`."""

    tables: dict[tuple[int, str], int] = field(default_factory=dict)  # by target and fill

    def create_table_element(self, scope: Scope, target: ArrayUse, fill: str,
                             is_read: bool) -> Node:
        """Returns an element of an array of pointers, in which `fill` "n" has null pointers."""
        builder, key = self.builder, (target.number, fill)
        number = self.tables.get(key)
        if number is None or builder.sample_bool(0.2 if is_read else 0.8):
            element_type = builder.arrays[target.number].type
            number = builder.add_viewed_array(
                Array(element_type, fill, "pointers", "", target.number))
            self.tables[key] = number
        levels = (builder.choose_levels(scope, 0.7) if is_read and builder.sample_bool(0.3)
                  else target.levels)
        return make_node("lvalue", builder.create_subscript(number),
                         builder.flatten_indices(scope, levels, is_read))

    def create_address(self, scope: Scope, target: ArrayUse) -> Node:
        """Subscripts are signed, since an unsigned offset that wraps has no defined address."""
        element = self.builder.create_element(scope, target, True)
        text = re.sub(r"\[(\$\d)", r"[(long)(\1)", element.text)
        return make_node("pointer", "(&$0)", replace(element, text=text))

    def create_pointer(self, scope: Scope, target: ArrayUse, may_be_null: bool = False) -> Node:
        builder, element_type = self.builder, self.builder.arrays[target.number].type
        if builder.sample_bool(0.15):
            return make_node("pointer", "($0 ? $1 : $2)", builder.create_condition(scope),
                             *(self.create_pointer(scope, target, may_be_null) for _ in range(2)))
        if builder.sample_bool(0.15):
            forms = ["($0 + 1)", "($0 + v)", "($0 + n0)", f"(({element_type} *)(uintptr_t)$0)",
                     f"(({element_type} *)((char *)$0 + sizeof({element_type})))"]
            return make_node("pointer", builder.pick_item(forms), self.create_pointer(
                scope, target))
        if may_be_null and builder.sample_bool(0.1):
            return make_node("pointer", f"(({element_type} *)0)")
        if builder.sample_bool(0.4):
            return self.create_address(scope, target)
        fill = "n" if may_be_null and builder.sample_bool(0.6) else "q"
        return make_node("pointer", "$0", self.create_table_element(scope, target, fill, True))

    def create_leaf(self, scope: Scope) -> Node:
        builder = self.builder
        target, may_be_null = builder.get_flat_use(scope, 0.4), builder.sample_bool(0.4)
        forms = ["($0 == $1)", "($0 != $1)", "((int)((uintptr_t)$0 % 13))",
                 "((uintptr_t)$0 < (uintptr_t)$1)"]
        if may_be_null:
            forms += ["($0 ? *$0 : 2)", "(!$0)", "($0 && $0 != $1 ? *$0 : 1)"]
        else:
            forms += ["($0 < $1)", "($0 >= $1 ? *$0 : 1)", "($0 == $1 ? *$0 : *$1 + 1)", "(*$0)",
                      "($0 == $1 ? *$0 : 11)", "($0 != $1 ? *$1 : 11)",
                      "((int)labs($0 - $1) % 100)", "(*$0 + (int)labs($0 - $1) % 100)"]
        return make_node("value", builder.pick_item(forms),
                         *(self.create_pointer(scope, target, may_be_null) for _ in range(2)))

    def create_statement(self, scope: Scope) -> Node:
        builder = self.builder
        target, name = builder.get_flat_use(scope, 0.2), builder.create_name("t")
        declaration = f"{builder.arrays[target.number].type} *{name}"
        if builder.sample_bool(0.3):
            target.written = True
            text = builder.pick_item([
                f"if ({name}) *{name} = $1;", f"if ({name} != 0) *{name} += $1;"])
            return make_node("statement", f"{{\n{declaration} = $0;\n{text}\n}}",
                             self.create_pointer(scope, target, True), builder.create_value(scope))
        forms = ["$0 = $1;", "$0 = $1;", "if (*$2 > 3) $0 = $2;", "if ($0) $0++;",
                 "if ($0 != $2) $0 = $1;", f"{{\n{declaration} = $0;\n$0 = $3;\n$3 = {name};\n}}"]
        return make_node("statement", builder.pick_item(forms),
                         self.create_table_element(scope, target, "n", False),
                         self.create_pointer(scope, target, True), self.create_pointer(
                             scope, target), self.create_table_element(scope, target, "n", False))

    def create_loop_header(self, scope: Scope, index: str,
                           bounds: tuple[Node, Node]) -> LoopHeader:
        builder = self.builder
        target, cursor = builder.get_flat_use(scope, 0.2), builder.create_name("t")
        if scope.indices and builder.sample_bool(0.5):  # the end pointer may be loaded from memory
            base = "$0"
            begin, end = "$0", "$1 + 2"
            bounds = (self.create_address(scope, target),
                      self.create_pointer(scope, target))
        else:
            base = f"&a{target.number}[0]"
            begin, end = f"{base} + $0", f"{base} + $1"
        return LoopHeader(
            f"for ({builder.arrays[target.number].type} *{cursor} = {begin}; {cursor} < {end}; "
            f"{cursor}++) {{\nconst int {index} = {cursor} - {base};", bounds, (f"(*{cursor})",))
