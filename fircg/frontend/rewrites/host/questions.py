"""What the declarations say of a piece of host code: where its data lies, and its rank."""

from __future__ import annotations

from tree_sitter import Node

from ....target.cuda import MANAGED_POINTER, ON_DEVICE
from ....target.names import generated_name, without_generated_names
from ...program import Program
from ...text.edits import Extent
from ...tree.declarations import Declaration
from ...tree.nodes import NAMES, ancestors, children, name_of
from ...tree.scopes import UNITS
from ..loops.directive import is_directive
from ..switch import BEGIN, END, is_switched_off


def managed_mark(name: str) -> str:
    """The constant that says, also in a `.mod` file, that a device pointer is really managed."""
    return generated_name(MANAGED_POINTER, name)[:63]


def declared_memory(declaration: Declaration) -> str | None:
    """As the user wrote it. Flang is told otherwise of a managed pointer."""
    if "pointer" in declaration.attributes and (
        declaration.memory == "unified"
        or managed_mark(declaration.name) in declaration.scope.declarations
    ):
        return "managed"
    return declaration.memory


def is_variable(expression: Node, program: Program) -> bool:
    """An associate name for an expression is none."""
    path = program.declarations_along(expression)
    return all(
        each is not None and each.kind == "data" and "parameter" not in each.attributes
        for each in path
    )


def memory_of(designator: Node, program: Program) -> str | None:
    """The kind of memory that a variable's data is in, if not the host's."""
    memory = None
    for declaration in program.declarations_along(designator):
        if declaration is None or declaration.kind != "data":
            return None
        if own := declared_memory(declaration):
            memory = own
        elif "pointer" in declaration.attributes:
            memory = None
        elif memory and "allocatable" in declaration.attributes:
            memory = "managed"
    return memory


def mentions_device_data(expression: Node, program: Program) -> bool:
    parts = program.find(*NAMES, within=expression)
    return any(memory_of(part, program) in ON_DEVICE for part in parts)


def may_be_cuda_data(declaration: Declaration | None) -> bool:
    """Flang makes a record managed if a component is on the device, so any record may be."""
    if declaration is None or declaration.kind in ("procedure", "generic", "type"):
        return False
    is_record = declaration.category in ("type", "class")
    return declaration.kind != "data" or bool(declaration.memory) or is_record


def is_association(designator: Node, program: Program) -> bool:
    """Whether this is an associate name, or a section or an element of one."""
    name = designator.named_children[0] if designator.type == "call_expression" else designator
    found = program.lookup(name_of(name), name) if name.type == "identifier" else None
    return found is not None and found.kind == "association"


def rank_of(designator: Node, program: Program) -> int:
    """Of a variable without vector subscripts."""
    first = designator.named_children[0] if designator.named_child_count else designator
    if designator.type == "call_expression":
        own = len(children(designator.named_children[-1], "extent_specifier"))
        is_member = first.type == "derived_type_member_expression"
        return own or (rank_of(first.named_children[0], program) if is_member else 0)
    if designator.type == "derived_type_member_expression":
        last = program.declarations_along(designator)[-1]
        return (last and last.rank) or rank_of(first, program)
    found = program.lookup(name_of(designator), designator)
    if found and found.kind == "association" and found.definition:
        return rank_of(found.definition, program)
    return (found and found.rank) or 0


def is_vector(subscript: Node, program: Program, if_function: bool) -> bool:
    """`if_function` is the answer where a function's result would decide it."""
    if subscript.type in NAMES:
        return rank_of(subscript, program) > 0
    if subscript.type == "call_expression":
        last = program.declarations_along(subscript)[-1]
        if last is None or not last.rank:
            return if_function
        if rank_of(subscript, program):
            return True
        subscript = subscript.named_children[-1]
    parts = children(subscript) if subscript.type != "extent_specifier" else []
    is_listed = subscript.type == "array_literal"
    return is_listed or any(is_vector(each, program, if_function) for each in parts)


def is_kernel_loop(node: Node, program: Program) -> bool:
    lines = program.directives_before(node) if node.type == "do_loop" else []
    return any(is_directive(program, line) for line in lines)


def is_host_code(node: Node, program: Program) -> bool:
    if program.is_device_code(node) or any(is_kernel_loop(n, program) for n in ancestors(node)):
        return False
    if not is_switched_off(program, node):
        return True
    # Of the regions, only those around one statement of the user's own procedure are the host's.
    statement, scope = statement_of(node), program.scope_of(node)
    if not (statement and scope) or without_generated_names(scope.unit.name) != scope.unit.name:
        return False
    above = program.directives_before(statement)
    below = program.text.line(program.text.line(statement.end_byte - 1).end_byte + 1)
    around = [program.text[line].strip().decode() for line in (*above[-1:], below)]
    return around == [BEGIN, END]


def node_at(extent: Extent, program: Program) -> Node:
    """The smallest node that holds this text."""
    return (
        program.root.named_descendant_for_byte_range(extent.start_byte, extent.end_byte)
        or program.root
    )


def statement_of(node: Node) -> Node | None:
    """The statement or the construct that evaluates `node`. WHERE and FORALL count as one."""
    found = None
    for each in (node, *ancestors(node)):
        if each.type in ("variable_declaration", "data_statement", "parameter_statement"):
            return None
        if each.type in UNITS:
            break
        is_statement = each.type.endswith("_statement") or each.type == "subroutine_call"
        if each.type in ("where_statement", "forall_statement") or (is_statement and not found):
            found = each
    return found


def arguments_of(call: Node) -> list[Node]:
    """The actual arguments, without their keywords."""
    listed = [each for node in children(call, "argument_list") for each in children(node)]
    return [each.named_children[-1] if each.type == "keyword_argument" else each for each in listed]
