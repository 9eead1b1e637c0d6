"""Reduces a failing nest to a minimal one that still fails."""

import re
from dataclasses import replace
from typing import Callable, Iterator

from nests.tree import Nest, Node

BATCH_CHARACTERS = 4000  # small nests share the cost of a build


def simplify_node(node: Node) -> Iterator[Node]:
    """Yields every tree that one simplification of `node` produces."""
    if node.kind == "block":
        for index in range(len(node.parts)):
            yield replace(node, parts=node.parts[:index] + node.parts[index + 1:])
    elif node.kind in ("index", "value", "test") and node.text not in ("0", "1"):
        yield Node(node.kind, "0" if node.kind == "index" else "1")
        yield from (part for part in node.parts if part.kind == node.kind)
    elif node.kind == "pointer":
        yield from (part for part in node.parts if part.kind == node.kind)
    elif node.kind == "loop" and not re.match("loopgrid|acc parallel", node.directive):
        first = node.parts[0] if node.parts[0].kind == "index" else Node("index", "0")
        yield Node("statement", f"{{\nconst int {node.declares} = $0;\n$1\n}}",
                   (first, node.parts[2]), node.declares)
        if node.directive:
            yield replace(node, directive="", is_independent=False)
    elif node.kind == "statement" and not node.directive and not node.declares:
        yield from (part for part in node.parts if part.kind == "block")
    for clause in re.finditer(r" (copy|num_|vector_)\S*", node.directive):
        yield replace(node, directive=node.directive.replace(clause[0], ""))
    for index, part in enumerate(node.parts):
        for smaller in simplify_node(part):
            yield replace(node, parts=(*node.parts[:index], smaller, *node.parts[index + 1:]))


def generate_candidates(nest: Nest) -> Iterator[Nest]:
    """Yields every nest that is one step simpler, in its body or in a function that it calls."""
    for body in simplify_node(nest.body):
        yield replace(nest, body=body)
    for functions in simplify_node(Node("statement", "", nest.functions)):
        yield replace(nest, functions=functions.parts)
    yield replace(nest, is_indirect=False)


def is_well_formed(nest: Nest) -> bool:
    """Returns whether `nest` declares every variable that it uses."""
    source = nest.render_source("nest")
    declared = re.findall(r"\b(?:char|short|int|unsigned|long|size_t|float|double|auto) [&*]*(\w+)",
                          source)
    return set(re.findall(r"\b[ist]\d+(?:at)?\b", source)) <= set(declared)


def shrink_nest(nest: Nest, find_first_failing: Callable[[list[Nest]], Nest | None]) -> Nest:
    """Returns a minimal failing `nest`. An edit that removed the failure is not retried."""
    rejected_edits: set[frozenset[str]] = {frozenset()}

    def diff_lines(candidate: Nest) -> frozenset[str]:
        before, after = (set(each.render_source("nest").splitlines()) for each in (nest, candidate))
        return frozenset(before ^ after)

    while True:
        candidates = [each for each in generate_candidates(nest)
                      if is_well_formed(each) and diff_lines(each) not in rejected_edits]
        candidates.sort(key=lambda each: len(each.render_source("nest")))
        del candidates[1 + BATCH_CHARACTERS // len(nest.render_source("nest")):]
        if not candidates:
            return nest
        failing = find_first_failing(candidates)
        rejected_edits.update(
            map(diff_lines, candidates[:candidates.index(failing)] if failing else candidates))
        nest = failing or nest
