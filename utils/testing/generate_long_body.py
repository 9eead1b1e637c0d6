#!/usr/bin/env python3
"""Prints a C function with one nest of many statements, for measuring compile time."""

import argparse

# Each template is one statement. {k} is its index, and {count} is the number of statements.
STATEMENT_TEMPLATES = {
    "fields": "a[i * {count} + {k}] = b[i * {count} + {k}] * 2 + {k};",
    "in-place": "a[i * {count} + {k}] += a[i * {count} + ({k} + 1) % {count}] * b[i];",
    "planes": "a[{k} * n + i] = b[{k} * n + i] * 2 + {k};",
    "one-element": "a[i] = a[i] * b[i + {k}] + {k};",
    "stencil": "value += b[i + {k}] * {k};",
    "guarded": "if (b[i + {k}] > {k}) a[i * {count} + {k}] = {k};",
    "scalar": "value = value * b[i] + {k};",
    "sum": "total += b[i + {k}] * {k};",
    "branches": "if (b[i] > {k}) a[i] += {k}; else a[i] *= b[i + {k}];",
    "histogram": "a[indices[i * {count} + {k}]] += b[i];",
    "indirect": "rows[{k}][i] = b[i] * {k};",
    "stencil-2d": "value += b[(i + {k} / 20) * n + j + {k} % 20] * {k};",
    "fields-2d": "a[(i * n + j) * {count} + {k}] += b[i * n + j] * {k};",
}


def generate_source(shape: str, statement_count: int, directive: str) -> str:
    statements = [STATEMENT_TEMPLATES[shape].format(k=index, count=statement_count)
                  for index in range(statement_count)]
    is_two_dimensional = shape.endswith("-2d")
    if "value" in STATEMENT_TEMPLATES[shape]:
        element = "a[i * n + j]" if is_two_dimensional else "a[i]"
        statements = ["double value = 1;", *statements, f"{element} = value;"]
    if is_two_dimensional:
        statements = ["for (int j = 0; j < n; j++) {", *statements, "}"]
    return "\n".join(["double update(int n, double *a, const double *b, int *indices,",
                      "              double **rows) {",
                      "  double total = 0;",
                      f"#pragma {directive}",
                      "  for (int i = 0; i < n; i++) {",
                      *(f"    {statement}" for statement in statements),
                      "  }",
                      "  return total;",
                      "}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=STATEMENT_TEMPLATES)
    parser.add_argument("statement_count", type=int)
    parser.add_argument("--directive", default="loopgrid", help="the text after #pragma")
    arguments = parser.parse_args()
    print(generate_source(arguments.shape, arguments.statement_count, arguments.directive))


if __name__ == "__main__":
    main()
