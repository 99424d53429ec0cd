"""Default initialisation, copies, clean-up and output of derived types in device code."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import Attribute, SSAValue

from fircg.analysis.cuda import runs_on_device, source_name
from fircg.dialects import builtin, fir, func
from fircg.dialects.arith import constant_value
from fircg.ir.edit import find
from fircg.target.names import type_descriptor_name

from .. import routines
from ..rewriter import Rewriter
from .calls import (
    Expansions,
    allocate_into,
    copy_element,
    element_count,
    move_bytes,
    nullify,
    typed,
    unsupported,
)

_SCALAR_ASSIGNMENT, _ELEMENTAL_ASSIGNMENT = 1, 2
"""The codes in Flang's table of a type's special procedures."""


def has_allocatables(type: Attribute) -> bool:
    members = fir.member_types(fir.unwrap_sequence(type))
    return any(fir.is_allocatable(member) or has_allocatables(member) for member in members)


def require_finite(type: Attribute, rewriter: Rewriter, around: tuple[Attribute, ...] = ()) -> None:
    """Code that follows allocatable components is written out, so they must come to an end."""
    if fir.is_polymorphic(type) or (record := fir.scalar_type(type)) in around:
        raise unsupported("copy or free a recursive or polymorphic component", rewriter)
    for member in fir.member_types(record) if isinstance(record, fir.RecordType) else ():
        if fir.is_allocatable(member) or fir.box_of(member) is None:
            require_finite(member, rewriter, (*around, record))


def defined_assignment(type: Attribute, rewriter: Rewriter) -> func.FuncOp | None:
    """The type-bound procedure that assigns a component of this type, or its elements."""
    name = type_descriptor_name(getattr(fir.scalar_type(type), "record_name", "")) or ""
    table = rewriter.unit.host_symbol(name.replace("E.dt.", "E.s."))
    if table is None:
        return None
    entries = [op for op in find(table, fir.InsertValueOp) if op.val.type == builtin.i8]
    codes = [constant_value(op.val) for op in entries if isinstance(op.adt.owner, fir.UndefOp)]
    procedures = dict(zip(codes, find(table, fir.AddrOfOp), strict=False))
    scalar = None if fir.rank_of(type) else procedures.get(_SCALAR_ASSIGNMENT)
    if (address := scalar or procedures.get(_ELEMENTAL_ASSIGNMENT)) is None:
        return None
    procedure = rewriter.unit.host_symbol(address.symbol_name)
    if not (isinstance(procedure, func.FuncOp) and runs_on_device(procedure)):
        raise unsupported(f"call the host procedure '{source_name(address.symbol_name)}'", rewriter)
    return procedure


def _components(box: SSAValue, rewriter: Rewriter) -> Iterator[tuple[str, SSAValue]]:
    """Each component's name and address. The rewriter is inside a loop over the elements."""
    if isinstance(record := fir.scalar_type(box.type), fir.RecordType):
        with rewriter.each(rewriter.extents(box)) as subscripts:
            element = rewriter.item(box, subscripts)
            for name in record.field_indices:
                yield name, rewriter.field_address(element, name)


def _type_info(box: SSAValue, rewriter: Rewriter) -> fir.TypeInfoOp | None:
    info = rewriter.unit.host_symbol(getattr(fir.scalar_type(box.type), "record_name", ""))
    return info if isinstance(info, fir.TypeInfoOp) else None


def initialize(box: SSAValue, rewriter: Rewriter) -> None:
    if (info := _type_info(box, rewriter)) is not None and info.no_init:
        return
    described = find(info, fir.DTComponentOp) if info else []
    values = {op.component_name: rewriter.unit.host_symbol(op.init_val or "") for op in described}
    for name, address in _components(box, rewriter):
        type = fir.unwrap_ref(address.type)
        if isinstance(type, fir.BaseBoxType):
            nullify(address, rewriter)
        elif isinstance(value := values.get(name), fir.GlobalOp):
            copy_element(rewriter.address_of(value), address, rewriter)
        elif isinstance(fir.unwrap_sequence(type), fir.RecordType):
            initialize(rewriter.embox(address), rewriter)


def _finalize(box: SSAValue, rewriter: Rewriter) -> None:
    """Flang asks for it after every array result, whether or not the type has anything to run."""
    if (info := _type_info(box, rewriter)) is not None and not info.no_final:
        raise unsupported("run a type's final procedure", rewriter)


def destroy(box: SSAValue, rewriter: Rewriter) -> None:
    _finalize(box, rewriter)
    if has_allocatables(fir.data_type(box.type)):
        require_finite(fir.data_type(box.type), rewriter)
        for _, address in _components(box, rewriter):
            if fir.is_allocatable(address.type):
                deallocate(address, rewriter)
            elif has_allocatables(fir.unwrap_ref(address.type)):
                destroy(rewriter.embox(address), rewriter)


def deallocate(descriptor: SSAValue, rewriter: Rewriter) -> None:
    """It may be unallocated already."""
    box = rewriter.load(descriptor)
    with rewriter.when(~rewriter.is_null(rewriter.box_address(box))):
        destroy(box, rewriter)
        rewriter.free(box)
        nullify(descriptor, rewriter)


def clone_element(source: SSAValue, target: SSAValue, rewriter: Rewriter) -> None:
    """Fill fresh memory with a value that shares no allocatable component with `source`."""
    copy_element(source, target, rewriter)
    if has_allocatables(fir.unwrap_ref(target.type)):
        own_components(rewriter.embox(target), rewriter)


def own_components(box: SSAValue, rewriter: Rewriter) -> None:
    """Give records whose bytes were copied their own copies of all allocatable components."""
    if not has_allocatables(fir.data_type(box.type)):
        return
    require_finite(fir.data_type(box.type), rewriter)
    for _, address in _components(box, rewriter):
        if fir.is_allocatable(address.type):
            old = rewriter.load(address)
            with rewriter.when(~rewriter.is_null(rewriter.box_address(old))):
                origins, extents = rewriter.bounds(old)
                new = allocate_into(address, extents, rewriter.lengths(old), rewriter, origins)
                size = element_count(old, rewriter) * rewriter.element_size(old)
                move_bytes(
                    rewriter.box_address(old), rewriter.box_address(new), size.value, rewriter
                )
                own_components(new, rewriter)
        elif has_allocatables(fir.unwrap_ref(address.type)):
            own_components(rewriter.embox(address), rewriter)


def _output(cookie: SSAValue, box: SSAValue, rewriter: Rewriter) -> None:
    if not isinstance(fir.scalar_type(box.type), fir.RecordType):
        rewriter.runtime(routines.OUTPUT_DESCRIPTOR, cookie, box)
    for _, address in _components(box, rewriter):
        _output(cookie, rewriter.embox(address), rewriter)


def _output_derived_type(call: fir.CallOp, rewriter: Rewriter) -> SSAValue:
    _output(call.args[0], typed(call.args[1], rewriter), rewriter)
    return rewriter.boolean(True)


RECORDS: Expansions = {
    "_FortranAInitialize": lambda call, e: initialize(typed(call.args[0], e), e),
    "_FortranADestroy(WithoutFinalization)?": lambda call, e: destroy(typed(call.args[0], e), e),
    "_FortranAFinalize": lambda call, e: _finalize(typed(call.args[0], e), e),
    "_FortranAioOutputDerivedType": _output_derived_type,
}
