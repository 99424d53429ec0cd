"""Calls of Fortran's library with device data: it gets host copies, or our routine in its place."""

from __future__ import annotations

from xdsl.ir import SSAValue

from fircg.analysis.variables import holds_descriptor, without_casts
from fircg.dialects import builtin, fir
from fircg.ir import edit
from fircg.ir.fields import set_operand

from .. import routines
from ..rewriter import Rewriter
from .accesses import (
    accesses_of,
    is_managed,
    on_device,
    stage,
    transfer,
    wait,
)
from .library_routines import last_use, library_name, may_write, needs_data
from .placement import manage_pointer, place_components

_ASSIGNMENTS = ("Assign", "AssignTemporary", "AssignExplicitLengthCharacter", "AssignPolymorphic")
"""In the order in which `_FircgAssign` numbers them."""
_COPIES = {"CopyInAssign": routines.COPY_IN, "CopyOutAssign": routines.COPY_OUT}
_COPY_RECORDS = ("Push", "Reshape", "Spread", "Pack", "Unpack", "Cshift", "Eoshift", "Transpose")
_WITH_SOURCE = ("AllocatableAllocateSource", "PointerAllocateSource")


def call_library(op: fir.CallOp, rewriter: Rewriter) -> None:
    name = library_name(op)
    if name in _COPIES:
        # The temporary must be in the variable's kind of memory, which only the runtime may know.
        rewriter.runtime(_COPIES[name], *op.args)
        edit.erase(op)
    elif name in _ASSIGNMENTS:
        _assign(op, rewriter)
    elif name == "PointerDeallocate" or (name == "PointerAllocate" and is_managed(op.args[0])):
        manage_pointer(op, rewriter)
    elif name in ("ioInputNamelist", "ioOutputNamelist"):
        _stage_namelist(op, rewriter)
    elif needs_data(name):
        for access in accesses_of(op):
            stage(access, rewriter, rewriter.unit.after(last_use(op)))
        for index, value in enumerate(op.args):
            if not isinstance(value.type, fir.BaseBoxType):
                continue
            if on_device(value):
                _stage_box(op, index, rewriter)
            elif name.startswith(_COPY_RECORDS) and _may_hold_device_data(value, rewriter):
                _stage_box(op, index, rewriter, is_deep=True)
    if name.startswith("AllocatableAllocate") or name == "MoveAlloc":
        place_components(without_casts(op.args[0]), rewriter.unit.after(op))
    if name in _WITH_SOURCE and _may_hold_device_data(op.args[1], rewriter):
        is_pointer = name.startswith("Pointer")
        edit.replace(op, rewriter.runtime(routines.ALLOCATE_COPY, is_pointer, *op.args[:6]).results)


def _stage_namelist(op: fir.CallOp, rewriter: Rewriter) -> None:
    """Only the runtime sees the group's variables."""
    group, after = op.args[1], rewriter.unit.after(op)
    copy = rewriter.runtime(routines.FETCH_NAMELIST, group, *rewriter.place()).results[0]
    set_operand(op, 1, rewriter.convert(copy, group.type))
    after.runtime(routines.PUT_NAMELIST, group, copy, may_write(library_name(op)), *after.place())


def _stage_box(op: fir.CallOp, index: int, rewriter: Rewriter, is_deep: bool = False) -> None:
    given, after = op.args[index], rewriter.unit.after(last_use(op))
    if not isinstance((box := without_casts(given)).type, fir.BaseBoxType):
        return
    slot = rewriter.entry_alloca(box.type)
    is_present = rewriter.value(fir.IsPresentOp, box, result=builtin.i1)

    def fetch() -> list[SSAValue]:
        routine = routines.CLONE if is_deep else routines.FETCH
        rewriter.runtime(routine, slot, box, *rewriter.place())
        return [rewriter.convert(rewriter.load(slot), given.type)]

    set_operand(op, index, rewriter.branch(is_present, fetch, lambda: [given], [given.type])[0])
    with after.when(is_present):
        if may_write(library_name(op)):
            transfer(after.load(slot), box, after)
        if is_deep:
            after.runtime(routines.FREE_CLONE, slot)
        else:
            after.free(after.load(slot))


def _may_hold_device_data(box: SSAValue, rewriter: Rewriter) -> bool:
    type = without_casts(box).type
    is_deep = holds_descriptor(fir.scalar_type(type)) and rewriter.unit.memories.has_components
    return is_deep or fir.is_polymorphic(type)


def _assign(op: fir.CallOp, rewriter: Rewriter) -> None:
    target, source = _contents(op.args[0]), op.args[1]
    after = rewriter.unit.after(op)
    mode = on_device(target) * routines.TO_DEVICE + on_device(source) * routines.FROM_DEVICE
    if mode or _may_hold_device_data(source, rewriter):
        routine = _ASSIGNMENTS.index(library_name(op))
        rewriter.runtime(routines.ASSIGN, *op.args[:2], routine, mode, *op.args[2:])
        edit.erase(op)
    elif is_managed(target) or is_managed(source):
        wait(rewriter)
        if is_managed(target) and fir.is_allocatable(target.type) and fir.rank_of(target.type):
            rewriter.runtime(routines.RESHAPE_IF_IT_FITS, *op.args)
    place_components(target, after)


def _contents(descriptor: SSAValue) -> SSAValue:
    """The box that Flang has just put in a temporary descriptor, or else that descriptor."""
    slot = without_casts(descriptor)
    if isinstance(slot.owner, fir.AllocaOp):
        stores = [use.operation for use in slot.uses if isinstance(use.operation, fir.StoreOp)]
        if len(stores) == 1 and not fir.is_allocatable(slot.type):
            return stores[0].value
    return slot
