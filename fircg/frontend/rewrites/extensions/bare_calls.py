"""A function's name as an operand or an assigned value is a call with no arguments."""

from __future__ import annotations

from ...program import Program, Refusal
from ...tree.nodes import NAMES, name_of

NO_ARGUMENTS = "Function call must have argument list|' is not a specific procedure"

_WITH_VALUES = (
    *("assignment_statement", "parenthesized_expression", "unary_expression", "math_expression"),
    *("relational_expression", "logical_expression", "concatenation_expression"),
)


def add_parentheses(program: Program, refusal: Refusal) -> None:
    node = program.node_at(refusal.span)
    while node and node.type == "parenthesized_expression":
        node = node.named_children[0]
    if not node or node.type not in NAMES or not node.parent:
        return
    is_assigned = node.parent.type == "assignment_statement" and not node.prev_named_sibling
    if node.parent.type in _WITH_VALUES and not is_assigned and program.is_new("call", node):
        program.edits.replace(node, node, "()")
        program.warn(f"'{name_of(node)}' has no argument list, and is called with none", node)
