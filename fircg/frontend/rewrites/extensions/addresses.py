"""`c_loc` and `=>` take any variable. It is made a target, so that the optimiser knows.

Where that cannot be said, `loc` gives the address, and the optimiser assumes less of the file.
"""

from __future__ import annotations

from tree_sitter import Node

from ....target.names import ALL_ARE_TARGETS, generated_name
from ...program import Program, Refusal
from ...text.edits import Part, contains
from ...tree.declarations import Declaration
from ...tree.nodes import NAMES, ancestors, children, name_of
from ...tree.scopes import Scope
from ..intrinsics import call_of_argument, intrinsic

NO_TARGET = r"C_LOC\(\) argument must be a data pointer or target"
NO_POINTEE = "In assignment to object pointer .* is not an object with POINTER or TARGET attributes"

_AS_VALUE = ("argument_list", "keyword_argument", "pointer_association_statement")


def take_address(program: Program, refusal: Refusal) -> None:
    call, scope = call_of_argument(program, refusal.span), program.scope_of(refusal.span)
    if not call or not scope or not _is_variable(program, variable := call.values[0]):
        return
    if not _make_target(program, variable):
        program.edits.replace(call.node, *_address(program, scope.unit, variable))


def point_to_any(program: Program, refusal: Refusal) -> None:
    line, scope = program.text.line(refusal.span.start_byte), program.scope_of(refusal.span)
    for statement in program.find("pointer_association_statement", within=line):
        pointer, variable = children(statement)
        if not scope or not _is_variable(program, variable) or _make_target(program, variable):
            continue
        declared = program.declarations_along(pointer)[-1]
        if not declared or declared.memory or declared.category in ("class", "character"):
            continue
        if declared.rank == 0 and _is_scalar(program, variable):
            _point_by_address(program, scope.unit, statement)


def _is_variable(program: Program, node: Node) -> bool:
    if declared := program.declarations_along(node)[0]:
        return declared.kind in ("data", "unknown") and "parameter" not in declared.attributes
    return node.type in NAMES


def _is_scalar(program: Program, designator: Node) -> bool:
    """Whether it is a scalar, or an element of an array whose subscripts are plain scalars."""
    path = program.declarations_along(designator)
    if all(each and each.rank == 0 for each in path):
        return True
    names = program.find("identifier", within=designator)[1:]
    found = [program.lookup(name_of(name), name) for name in names]
    subscripted = len(program.find("call_expression", within=designator))
    return (
        not program.find("extent_specifier", "array_literal", within=designator)
        and all(each and each.rank == 0 for each in found)
        and subscripted == sum(not each or each.rank != 0 for each in path)
    )


def _make_target(program: Program, variable: Node) -> bool:
    """Says whether it could."""
    declared = program.declarations_along(variable)[0]
    if not declared or not _can_be_target(program, declared):
        return False
    if program.is_new(f"target {declared.name}", declared.scope.node):
        program.add_declaration(declared.scope, f"target {declared.name}")
    return True


def _can_be_target(program: Program, declared: Declaration) -> bool:
    scope = declared.scope
    if scope.file is not program or declared.kind != "data":
        return False
    if {"cray_pointee", "cray_pointer"} & declared.attributes.keys():
        return False
    shared = program.find("equivalence_statement", within=scope.node)
    if any(program.mentions(declared.name, statement) for statement in shared):
        return False
    return not declared.is_dummy or _has_free_interface(program, scope)


def _has_free_interface(program: Program, procedure: Scope) -> bool:
    """Whether nothing that we can see must agree with the attributes of its dummies."""
    if "module" in procedure.prefixes or procedure.kind == "module_procedure":
        return False
    outside = [n for n in program.mentions(procedure.name) if not contains(procedure.node, n)]
    if procedure.parent is None:
        return not outside
    return not any(
        "derived_type_procedures" in (each.type for each in ancestors(name))
        or (name.parent and name.parent.type in _AS_VALUE)
        for name in outside
    )


def _point_by_address(program: Program, unit: Scope, statement: Node) -> None:
    pointer, variable = children(statement)
    size, merge = (intrinsic(program, name, statement) for name in ("storage_size", "merge"))
    # This is never evaluated, but it has Flang check that the types agree.
    check: list[Part] = [f" + 0 * {size}({merge}(", pointer, ", ", variable, ", .true.))"]
    call = f"call {_from_c_binding(program, unit, 'c_f_pointer')}("
    address = _address(program, unit, variable, *check)
    program.edits.replace(statement, call, *address, ", ", pointer, ")")
    program.silence("-W.*interoperability", statement)


def _address(program: Program, unit: Scope, variable: Node, *added: Part) -> list[Part]:
    program.job.marks.add(ALL_ARE_TARGETS)
    transfer, loc = intrinsic(program, "transfer", variable), intrinsic(program, "loc", variable)
    null = _from_c_binding(program, unit, "c_null_ptr")
    return [f"{transfer}({loc}(", variable, ")", *added, f", {null})"]


def _from_c_binding(program: Program, unit: Scope, name: str) -> str:
    alias = generated_name("c", name)
    if program.is_new(alias, unit.node):
        program.add_use(unit, f"use, intrinsic :: iso_c_binding, only: {alias} => {name}")
    return alias
