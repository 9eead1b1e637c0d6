"""Calls of random functions, of the functions in `nests.h`, and of the C library."""

from nests.expressions import Feature, NodeBuilder, Scope, make_block, make_node
from nests.tree import Array, Node

# Functions in `nests.h` whose symbol names collide with libm's.
LOAD_FUNCTIONS = {"double": "loadDouble", "float": "loadFloat", "int": "loadInt"}


class Calls(Feature):
    def define_function(self, signature: str, text: str, *parts: Node) -> str:
        """Defines a function and returns its name, which replaces the @ in `signature`."""
        name = self.builder.create_name("f")
        prefix = self.builder.pick_item([
            "static", "static", "static inline", "", "__attribute__((noinline)) static"])
        definition = f"{prefix} {signature.replace('@', name)} {{\n{text}\n}}".lstrip()
        self.builder.functions.append(Node("statement", definition, parts, name))
        return name

    def create_leaf(self, scope: Scope) -> Node:
        builder = self.builder
        if builder.sample_bool(0.15):
            forms = [
                "lookUpTable($0)", "lookUpTable($0)", "abs((int)$0 - 3)", "__builtin_popcount($0)"]
            if builder.allows_cpu_fallback:
                forms += ["countBits($0)", "getGammaSign($0)",
                          "(pthread_equal(pthread_self(), in->mainThread) != 0)"]
            return make_node("value", builder.pick_item(forms), builder.create_integer(scope))
        use = builder.get_flat_use(scope, 0.6)
        element, element_type = builder.create_element(scope, use,
                                                       True), builder.arrays[use.number].type
        if element_type in LOAD_FUNCTIONS and builder.sample_bool(0.5):
            return make_node(
                "value", f"{LOAD_FUNCTIONS[element_type]}(&$0, {builder.pick_item([0, 1, -1])})",
                element)
        parameters = Scope(values=("row[j]", "row[0]", "j"), is_function=True)
        step = builder.pick_item([
            "result += $0;", "if ($0 > result) result = $0;", "if ($1) return $0;",
            "result = $1 ? $0 : result;"])
        name = self.define_function(
            f"{element_type} @(const {element_type} *row, int count)",
            f"{element_type} result = 0;\nfor (int j = 0; j < count; j++) {step}\nreturn result;",
            builder.create_value(parameters), builder.create_condition(parameters))
        return make_node("value", f"{name}(&$0, {builder.pick_item(['2', '3', 'v'])})", element)

    def create_operation(self, scope: Scope, left: Node, right: Node) -> Node:
        builder = self.builder
        if not scope.is_function and builder.sample_bool(0.4):
            element_type = builder.pick_item(builder.types)
            parameters = Scope(values=("x", "y"), is_function=True)
            text = builder.pick_item([
                "return $0;", "if ($1) return $0;\nreturn y;",
                "for (int j = 0; j < 3 && $1; j++) x += 1;\nreturn $0;"])
            name = self.define_function(f"{element_type} @({element_type} x, {element_type} y)",
                                        text, builder.create_value(parameters),
                                        builder.create_condition(parameters))
            return make_node("value", f"{name}($0, $1)", left, right)
        rounding = builder.pick_item(["floor", "ceil", "trunc", "round", "nearbyint"])
        forms = [f"({rounding}($0 * 0.25) + $1)", "fma($0, 2.0, $1)", "fdim($0, $1)",
                 "(fmod($0, 3.0) + $1)", "(ldexp($0, 2) + $1)", "fmin($0, $1)",
                 "(floorSquareRoot($0) + $1)", "(addThree($0) + $1)",
                 "(floorSquareRoot($0 - 1.0) > 1 ? $1 : 1)"]
        return make_node("value", builder.pick_item(forms), left, right)

    def create_statement(self, scope: Scope) -> Node:
        builder = self.builder
        if scope.indices and builder.sample_bool(0.15):
            # Whether this stores depends on FMA contraction, so the harness ignores the array. The
            # inspector must still find every element that the kernel stores to.
            factor, product = builder.create_name("t"), builder.create_name("t")
            text = (f"{{\nconst double {factor} = $1;\n"
                    f"const double {product} = multiplyByTenth({factor});\n"
                    f"if (HAS_FMA_RESIDUAL({factor}, {product})) "
                    f"a{builder.add_array(Array('int', 'u'))}[$0] = 1;\n}}")
            return make_node("statement", text,
                             builder.flatten_indices(scope, builder.choose_levels(scope, 1), False),
                             builder.create_load(scope))
        target, element_type = builder.create_target(scope, 1)
        parameters = Scope(values=("x", "x", "(*output)"), is_function=True)
        name = self.define_function(f"void @({element_type} *output, {element_type} x)",
                                    builder.pick_item(["*output = $0;", "if ($1) *output += $0;"]),
                                    builder.create_value(parameters),
                                    builder.create_condition(parameters))
        return make_node("statement", f"{name}(&$0, $1);", target, builder.create_value(scope))


def observe_library_state(builder: NodeBuilder, body: Node) -> Node:
    """Returns `body` between statements that reset and store `errno` or a floating-point flag."""
    reset, state = builder.pick_item([("errno = 0;", "errno")] * 3 + [
        ("feclearexcept(FE_DIVBYZERO);", "fetestexcept(FE_DIVBYZERO) != 0")])
    result = f"a{builder.add_array(Array('int', 'i'))}[0]"
    return make_block(make_node("statement", f"{reset}\n$0\n{result} = {state};", body))
