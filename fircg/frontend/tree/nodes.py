"""Small questions about a node of tree-sitter's Fortran grammar."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from ...support.source import from_bytes

NAMES = ("identifier", "derived_type_member_expression")
"""The kinds of node for `a` and `a%b`."""


def text_of(node: Node) -> str:
    return from_bytes(bytes(node.text or b""))


def name_of(node: Node) -> str:
    """The text in lower case and without blanks, to compare with a name or a keyword."""
    return "".join(text_of(node).lower().split())


def keyword_of(node: Node) -> str:
    """What stands before any parenthesis: `intent` for `INTENT (in)`."""
    return name_of(node).partition("(")[0]


def children(node: Node, *kinds: str) -> list[Node]:
    """The named children of these kinds; without kinds, all of them but directives."""
    if kinds:
        return [each for each in node.named_children if each.type in kinds]
    return [each for each in node.named_children if each.type != "comment"]


def child(node: Node, *kinds: str) -> Node | None:
    return next(iter(children(node, *kinds)), None)


def ancestors(node: Node) -> Iterator[Node]:
    """From the parent outwards."""
    while parent := node.parent:
        yield (node := parent)


def base_of(node: Node) -> Node:
    """The name that a designator or a declarator starts with: `a` in `a(i)%b` and `a(3) = 0`."""
    while node.type != "identifier" and node.named_child_count:
        node = node.named_children[0]
    return node


def is_reference(name: Node) -> bool:
    """Whether this is a name in use, and not the keyword of an argument."""
    is_keyword = name.parent and name.parent.type == "keyword_argument" and name.next_sibling
    return name.type == "identifier" and not is_keyword
