"""The source forms of minimum and maximum, and operations on NaNs, infinities and signed zeros."""

from nests.expressions import Feature, NodeBuilder, Scope, make_node
from nests.tree import REALS, Array, Node


def render_comparison(builder: NodeBuilder, operator: str, running: str, candidate: str) -> str:
    """Returns a condition under which `candidate` replaces `running`. `operator` is min or max."""
    relation, inverse = (">", "<") if operator == "max" else ("<", ">")
    equal = builder.pick_item(["", "", "="])
    comparison = f"{candidate} {relation}{equal} {running}"
    forms = [comparison, f"{running} {inverse}{equal} {candidate}"] * 3
    if builder.has_special_values:
        forms += [
            f"!({candidate} {inverse}{equal} {running})",
            f"!({running} {relation}{equal} {candidate})", f"({comparison} || isnan({candidate}))",
            f"({comparison} || {running} != {running})"]
    return builder.pick_item(forms)


def render_min_max(builder: NodeBuilder, operator: str, element_type: str, running: str,
                   candidate: str, may_narrow: bool) -> str:
    """Returns a statement that updates `running`. `may_narrow` allows conversions that prevent a
    reduction."""
    operand = running
    if may_narrow and builder.sample_bool(0.5 if builder.real_fill == "e" else 0.05):
        narrowed = "narrowToFloat" if element_type in REALS else "(signed char)"
        operand = f"({element_type}){narrowed}({running})"
    update_condition = render_comparison(builder, operator, operand, candidate)
    keep_condition = render_comparison(builder, operator, candidate, operand)
    forms = [f"if ({update_condition}) {running} = {candidate};",
             f"if ({update_condition}) {running} = {candidate};",
             f"{running} = {update_condition} ? {candidate} : {operand};",
             f"{running} = {keep_condition} ? {operand} : {candidate};"]
    functions = [f"std::{operator}"] * 2 * builder.is_cpp
    if element_type in REALS:
        functions.append(f"f{operator}" + "f" * (element_type == "float"))
    arguments = ", ".join(builder.random.sample([operand, candidate], 2))
    return builder.pick_item(forms
                             + [f"{running} = {function}({arguments});" for function in functions])


def create_guarded_update(builder: NodeBuilder, scope: Scope) -> Node:
    """Returns a minimum or maximum into an element that several iterations may update."""
    element_type, candidate = builder.pick_item(builder.types), builder.create_name("t")
    operator = builder.pick_item(["min", "max"])
    key = builder.flatten_indices(scope, builder.choose_levels(scope, 0.8), True)
    if builder.sample_bool(0.7):
        key = make_node("index", builder.get_index_array("k") + "[$0]", key)
    number = builder.add_viewed_array(Array(element_type, builder.get_fill(element_type)))
    # With this offset the comparison is always false, so a guarded update never stores.
    offset = (" - 100" if operator == "max" else " + 100") * builder.sample_bool(0.2)
    update = render_min_max(builder, operator, element_type, "$0", candidate, True)
    return make_node("statement",
                     f"{{\nconst {element_type} {candidate} = $1{offset};\n{update}\n}}",
                     make_node("lvalue", builder.create_subscript(number), key),
                     builder.create_value(scope, builder.pick_item([1, 1, 2])))


class SpecialValues(Feature):
    def create_operation(self, scope: Scope, left: Node, right: Node) -> Node:
        forms = ["($0 - $1)", "(-($0) * $1)", "fmin($0, $1)", "fmaxf($0, $1)", "($0 == $1)",
                 "($0 < $1 ? $0 : $1)", "($0 >= $1 ? $0 : $1)", "(isnan((double)$0) ? $1 : $0)",
                 "(isinf((double)$0) ? $1 : 0.0f)", "copysign($0, replaceNan($1))",
                 "($0 * 0.0f + $1)", "($0 > 2 ? $1 : -0.0f)", "($0 > 7 ? INFINITY : $1)",
                 "($0 == 9 ? NAN : $1)", "(fabs((double)$0) + $1)", "($0 / ($1 > 0 ? 1.0f : 0.0f))"]
        return make_node("value", self.builder.pick_item(forms), left, right)
