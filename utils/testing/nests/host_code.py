"""Host code between the nests of a time loop, and output from inside a nest."""

from dataclasses import dataclass

from nests.expressions import NodeBuilder, Scope, ArrayUse, make_node
from nests.tree import Array, Node


def create_print(builder: NodeBuilder, scope: Scope) -> Node:
    arguments = builder.pick_item([
        '"%g\\n", @', '"%s %+9.2f|%a\\n", "text", @, @', '"%*.*e\\n", 14, 3, @',
        '"%2$g %1$d\\n", 7, @', '"%#lx %hhd %c %g%%\\n", 255L, 300, 65, @'])
    return make_node("statement", f"printf({arguments.replace('@', 'replaceNan($0)')});",
                     builder.create_value(scope, 1))


def create_device_print(builder: NodeBuilder, scope: Scope) -> Node:
    """Prints in at most one iteration, since the order of threads' output is unspecified."""
    condition = " && ".join(f"{index.name} == 1" for index in scope.indices)
    return make_node("statement", f"if ({condition}) $0", create_print(builder, scope))


@dataclass
class HostCode:
    builder: NodeBuilder
    may_synchronize: bool  # false in an OpenACC construct, whose data stays on the device
    is_indirect: bool  # the arrays have no variables that could be swapped

    def create_statements(self, scope: Scope) -> list[Node]:
        count = self.builder.pick_item([0, 1, 1, 2])
        return [self.create_statement(scope) for _ in range(count)]

    def find_compatible_use(self, use: ArrayUse) -> ArrayUse:
        """Returns an array of the same type and view as `use`, or `use` itself."""
        array = self.builder.arrays[use.number]
        compatible = [
            other for other in self.builder.uses if other is not use and (
                each := self.builder.arrays[other.number]) == array and each.view == array.view]
        return self.builder.pick_item(compatible or [use])

    def create_statement(self, scope: Scope) -> Node:
        builder = self.builder
        if builder.sample_bool(0.2):
            return create_print(builder, scope)
        int_uses = [use for use in builder.uses if builder.arrays[use.number] == Array("int", "i")]
        if self.may_synchronize and int_uses and builder.sample_bool(0.3):
            return make_node("statement", "PRINT_AND_COUNT($0);",
                             builder.create_element(scope, builder.pick_item(int_uses), False))
        use = builder.get_flat_use(scope, 1)
        array, partner = builder.arrays[use.number], self.find_compatible_use(use)
        forms = ["$0 = $2;", "$0 += $2;", "$0 = $1 + 1;", "if ($1 > 7) break;",
                 "if ($1 > 4) continue;", "CLEAR(&$0, 5);", "MOVE(&$0, &$1, n0);"]
        if self.may_synchronize:
            arguments = f"{use.number}, {builder.get_margin(use.number) + 1}"
            forms += [f"incrementElement({arguments});", f"INCREMENT_IN_THREAD({arguments});"] * 2
            first, second, name = f"a{use.number}", f"a{partner.number}", builder.create_name("t")
            if partner is not use and array.view == "Vector":
                forms += [f"{first}.swap({second});"] * 4
            elif partner is not use and not self.is_indirect:
                forms += [f"{{\n{array.render_declaration(name)} = {first};\n{first} = {second};\n"
                          f"{second} = {name};\n}}"] * 4
        return make_node("statement", builder.pick_item(forms),
                         builder.create_element(scope, use, False),
                         builder.create_element(scope, partner, True), builder.create_value(
                             scope, 2))
