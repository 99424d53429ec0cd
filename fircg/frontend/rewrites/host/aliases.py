"""A local TARGET goes through a pointer in a WHERE, a FORALL or an assignment through a vector.

In those, Flang forgets that a pointer may be associated with such a variable, and would store
into elements that it has yet to read. It does know that two pointers may be associated.
"""

from __future__ import annotations

from tree_sitter import Node

from ...program import Program
from ...tree.nodes import NAMES, children, name_of
from .questions import is_vector, memory_of
from .stand_ins import stand_in
from .statements import host_statements


def show_targets_as_pointers(program: Program) -> None:
    for statement in host_statements(program) if b"target" in program.data.lower() else ():
        if not _is_scheduled(statement, program):
            continue
        names = [each for each in program.find(*NAMES, within=statement) if not _is_keyword(each)]
        paths = [program.declarations_along(name) for name in names]
        if any(each and "pointer" in each.attributes for path in paths for each in path):
            for name in names:
                if name.type == "identifier" and _is_local_target(name, program):
                    stand_in(name, memory_of(name, program), program)


def _is_keyword(name: Node) -> bool:
    """Whether it names an argument or the index of a FORALL, and no variable."""
    parent = name.parent
    if parent is None or parent.type not in ("keyword_argument", "triplet_spec"):
        return False
    return parent.named_children[0] == name


def _is_local_target(name: Node, program: Program) -> bool:
    found = program.lookup(name_of(name), name)
    return (
        found is not None
        and "target" in found.attributes
        and not (found.is_dummy or "allocatable" in found.attributes)
        and found.scope.kind not in ("module", "submodule")
    )


def _is_scheduled(statement: Node, program: Program) -> bool:
    if statement.type != "assignment_statement":
        return statement.type in ("where_statement", "forall_statement")
    lists = program.find("argument_list", within=statement.named_children[0])
    subscripts = [each for listed in lists for each in children(listed)]
    return any(is_vector(each, program, if_function=True) for each in subscripts)
