"""Making a descriptor, and finding it a home."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from fircg.builders.llvm import Int
from fircg.dialects import builtin, fir, llvm
from fircg.ir.fields import users
from fircg.target import descriptor as layout
from fircg.target.names import assembly_name, type_descriptor_name

from .descriptor import TYPE_DESCRIPTION, Contents, Descriptor, Position, member, only_reads_fields
from .rewriter import Lowering

WHOLE: Position = ()
"""In `Contents`, the descriptor as one struct."""


class Dimension(NamedTuple):
    lower_bound: Int
    extent: Int
    stride: Int


class Element(NamedTuple):
    """What a descriptor says about the type of its elements."""

    size: Int
    code: Int
    description: SSAValue | None = None


def element_size(type: Attribute, length: Int | None, rewriter: Lowering) -> Int:
    """The bytes in a scalar. `length` counts only for a character of unknown length."""
    if not fir.has_dynamic_length(type):
        return rewriter.target.size_of(type)
    if not isinstance(type, fir.CharacterType):
        raise VerifyException("needs the size of a derived type with length parameters")
    if length is None:
        raise VerifyException("needs the length of its characters")
    return rewriter.mul(length, type.kind)


def static_element(type: Attribute, length: Int | None, rewriter: Lowering) -> Element:
    if (code := layout.type_code(type)) is None:
        raise VerifyException(f"cannot describe elements of type '{type}'")
    is_record = isinstance(type, fir.RecordType)
    description = type_description(type, rewriter) if is_record else None
    return Element(element_size(type, length, rewriter), code, description)


def dynamic_element(source: Descriptor) -> Element:
    return Element(source.element_size(), source.field(layout.TYPE_CODE), source.type_description())


def type_description(record: Any, rewriter: Lowering) -> SSAValue:
    """The address of the global that describes a derived type to the runtime."""
    name = type_descriptor_name(record.record_name) or record.record_name
    spellings = [name, assembly_name(name)]
    for spelling in spellings[
        :: -1 if rewriter.options.type_descriptors_renamed_for_assembly else 1
    ]:
        if rewriter.lookup(spelling) is not None:
            return rewriter.global_address(spelling)
    # The types that describe types have no description, and device code never looks at one.
    is_needless = name.startswith("_QM__fortran_type_info") or rewriter.on_device
    if is_needless or rewriter.options.ignore_missing_type_desc:
        return rewriter.zero(llvm.ptr)
    raise VerifyException(f"needs @{name}, the description of a derived type, which is missing")


def extra_field(
    box: Attribute, source: Descriptor | None, allocator: int, rewriter: Lowering
) -> Int:
    """The allocator is that of `source`, if there is one."""
    flag = layout.HAS_ADDENDUM * fir.has_addendum(box)
    extra = allocator << layout.ALLOCATOR_SHIFT if source is None else source.field(layout.EXTRA)
    if isinstance(extra, int):
        return extra & ~layout.HAS_ADDENDUM | flag
    cls, mask = (llvm.OrOp, flag) if flag else (llvm.AndOp, ~layout.HAS_ADDENDUM)
    return rewriter.emit(cls, (extra, rewriter.integer(mask, builtin.i8)), builtin.i8)


def lower_bound(bound: Int, extent: Int, rewriter: Lowering) -> Int:
    """An empty dimension starts at 1, whatever was declared."""
    if isinstance(extent, int):
        return bound if extent else 1
    if isinstance(bound, int) and bound == 1:
        return 1
    return rewriter.select(rewriter.compare("eq", extent, 0), 1, bound)


def make_box(
    op: Operation,
    base: SSAValue,
    element: Element,
    extra: Int,
    dimensions: Sequence[Dimension],
    rewriter: Lowering,
) -> None:
    """Replace `op` with a box of these fields."""
    box = op.results[0]
    type = box.type
    if len(dimensions) != fir.rank_of(type) and not fir.is_assumed_rank(type):
        rewriter.fail(op, f"op makes {len(dimensions)} dimensions for a box of type '{type}'")
    known: dict[Position, Int] = {
        (layout.VERSION,): layout.CFI_VERSION,
        (layout.RANK,): len(dimensions),
        (layout.TYPE_CODE,): element.code,
        (layout.ATTRIBUTE,): layout.POINTER * fir.is_pointer(type)
        + layout.ALLOCATABLE * fir.is_allocatable(type),
        (layout.EXTRA,): extra,
        (layout.ELEMENT_SIZE,): element.size,
        (layout.BASE,): base,
    }
    for number, dimension in enumerate(dimensions):
        for part, value in enumerate(dimension):
            known[layout.DIMENSIONS, number, part] = value
    if has_addendum := fir.has_addendum(type):
        known[TYPE_DESCRIPTION] = element.description or rewriter.zero(llvm.ptr)
    rewriter.contents[box] = Contents(known)
    needy = [user for user in users(box) if not only_reads_fields(user)]
    can_vanish = box.first_use is not None and not rewriter.descriptors.is_required(op)
    can_vanish = can_vanish and not fir.is_assumed_rank(type)
    if can_vanish and not needy:
        return
    struct = layout.descriptor_struct(len(dimensions), has_addendum)
    whole = known[WHOLE] = _assemble(struct, known, rewriter)
    if rewriter.in_initializer:
        rewriter.replace(op, whole)
    elif not (can_vanish and all(map(is_plain_store, needy))):
        with rewriter.descriptors.provide(op, rewriter) as storage:
            rewriter.store(whole, storage, rewriter.descriptor_access)


def is_plain_store(op: Operation) -> bool:
    """Such a store can take a new descriptor as one value. A volatile one copies it from memory."""
    return op.__class__ is fir.StoreOp and not any(map(fir.is_volatile, op.operand_types))


def _assemble(struct: llvm.StructType, known: dict[Position, Int], rewriter: Lowering) -> SSAValue:
    """The constant fields go in first, and in the prologue, where boxes share them."""
    whole, shared = rewriter.zero(struct), rewriter.prologue.shared
    for key, value in known.items():
        if isinstance(value, int) and value:
            if (found := shared.get(step := (whole, key, value))) is None:
                position, type = member(struct, key)
                operands = whole, rewriter.integer(value, type)
                properties: Any = {"position": builtin.i64_array(*position)}
                found = shared[step] = rewriter.hoisted(
                    llvm.InsertValueOp, operands, struct, properties
                )
            whole = found
    for key, value in known.items():
        if not isinstance(value, int) and value.owner.__class__ is not llvm.ZeroOp:
            whole = rewriter.inserted(whole, value, *member(struct, key)[0])
    return whole
