"""The places where an op reads or writes memory, and one transfer for each that is the device's."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Operation, OpResult, SSAValue

from fircg.analysis.effects import Effect, effect_of
from fircg.analysis.variables import is_descriptor, lineage, storage_of, without_casts
from fircg.dialects import arith, builtin, cuf, fir, llvm
from fircg.ir import edit
from fircg.ir.fields import operands_of, set_operand, users
from fircg.target.cuda import DEVICE_ONLY, ON_BOTH

from .. import routines
from ..rewriter import Rewriter
from .library_routines import length_operand, library_name, may_write, needs_data

_LONGEST_SEARCH = 64


class Access(NamedTuple):
    op: Operation
    operand: int
    """Which one is the address."""
    reads: bool
    writes: bool
    length: SSAValue | None = None
    """How many characters or bytes there are. Without it, there is one value of the type."""

    @property
    def address(self) -> SSAValue:
        return operands_of(self.op)[self.operand]

    def size(self, rewriter: Rewriter, length: SSAValue | None = None) -> SSAValue:
        """In bytes. `length` takes the place of its own."""
        data = fir.unwrap_ref(self.address.type)
        if isinstance(self.op, fir.CallOp):
            data = fir.unwrap_ref(without_casts(self.address).type)
        if self.length is None:
            return rewriter.constant(rewriter.unit.target.size_of(data))
        width = getattr(fir.unwrap_sequence(data), "kind", 1)
        return (rewriter.number(length or self.length, builtin.index) * width).value

    def redirect(self, address: SSAValue, rewriter: Rewriter) -> None:
        set_operand(self.op, self.operand, rewriter.convert(address, self.address.type))


def on_device(value: SSAValue) -> bool:
    """Whether it may be. MERGE chooses between two addresses, and a transfer serves either."""
    if storage_of(value).kind in DEVICE_ONLY:
        return True
    for view in lineage(value):
        if (other := _alternative(view)) is not None and on_device(other):
            return True
    return False


def _alternative(value: SSAValue) -> SSAValue | None:
    """The choice that `lineage` does not follow."""
    if choice := edit.defined_by(value, arith.SelectOp):
        return choice.false_value
    if isinstance(value, OpResult) and isinstance(value.op, fir.IfOp):
        end = value.op.regions[1].block.last_op
        return operands_of(end)[value.index] if end else None
    return None


def is_managed(value: SSAValue) -> bool:
    return storage_of(value).kind in ON_BOTH


def accesses_of(op: Operation) -> list[Access]:
    """Reads come first. The host can always reach a descriptor, so those are left out."""
    if isinstance(op, fir.LoadOp):
        return [] if is_descriptor(op.memref.type) else [Access(op, 0, True, False)]
    if isinstance(op, fir.StoreOp):
        return [] if is_descriptor(op.memref.type) else [Access(op, 1, False, True)]
    if isinstance(op, fir.CopyOp):
        return [Access(op, 0, True, False), Access(op, 1, False, True)]
    if isinstance(op, llvm.MemmoveOp | llvm.MemcpyOp):
        size = op.operands[2]
        return [Access(op, 1, True, False, size), Access(op, 0, False, True, size)]
    if isinstance(op, fir.CallOp) and needs_data(name := library_name(op)):
        return [
            Access(op, index, True, may_write(name), length_operand(op, index))
            for index, value in enumerate(op.args)
            if isinstance(value.type, fir.AddressType)
            and not is_descriptor(value.type)
            and on_device(value)
        ]
    return []


def transfer(source: SSAValue, target: SSAValue, rewriter: Rewriter) -> None:
    kind = "_".join("device" if on_device(side) else "host" for side in (source, target))
    kind = kind.replace("host_host", "device_device")  # managed memory
    rewriter.create(cuf.DataTransferOp, source, target, transfer_kind=kind)


def transfer_bytes(source: SSAValue, target: SSAValue, size: SSAValue, rewriter: Rewriter) -> None:
    mode = routines.TRANSFER_MODES["host_device" if on_device(target) else "device_host"]
    size = rewriter.number(size).compute("max", 0).value
    rewriter.runtime(routines.TRANSFER_BYTES, target, source, size, mode, *rewriter.place())


def stage(access: Access, before: Rewriter, after: Rewriter) -> None:
    """The op gets a copy on the host."""
    size, address = access.size(before), access.address
    copy = before.allocate(builtin.i8, [size])
    transfer_bytes(address, copy, size, before)
    access.redirect(copy, before)
    if access.writes:
        transfer_bytes(copy, address, size, after)
    after.create(fir.FreeMemOp, copy)


def wait(rewriter: Rewriter) -> None:
    """Order what follows after the earlier launches, as a transfer is."""
    rewriter.runtime(routines.AWAIT, *rewriter.place())


def _is_managed_scalar(address: SSAValue) -> bool:
    """A volatile one may be how the host talks to a kernel that is still running."""
    is_whole = isinstance(address.owner, fir.Variable | fir.BoxAddrOp)
    return is_whole and is_managed(address) and "volatile" not in storage_of(address).attributes


def _only_store(op: fir.LoadOp) -> fir.StoreOp | None:
    """The store that is the value's only use, if memory stays as it is until then."""
    match users(op.result):
        case [fir.StoreOp() as store] if store.value is op.result:
            following = op.next_op
            for _ in range(_LONGEST_SEARCH):
                if following is None or effect_of(following) > Effect.MARKS:
                    return store if following is store else None
                following = following.next_op
    return None


def load(op: fir.LoadOp, rewriter: Rewriter) -> None:
    if is_descriptor(op.memref.type):
        return
    if not on_device(op.memref):
        if _is_managed_scalar(op.memref) and _only_store(op):
            wait(rewriter)
    elif (store := _only_store(op)) and on_device(store.memref):
        transfer(op.memref, store.memref, rewriter.unit.before(store))
        edit.erase(store)
        edit.erase(op)
    else:
        transfer(op.memref, copy := rewriter.entry_alloca(op.result.type), rewriter)
        edit.replace(op, rewriter.load(copy))


def store(op: fir.StoreOp, rewriter: Rewriter) -> None:
    if is_descriptor(op.memref.type):
        return
    if on_device(op.memref):
        transfer(rewriter.spill(op.value), op.memref, rewriter)
        edit.erase(op)
    elif _is_managed_scalar(op.memref):
        wait(rewriter)


def copy(op: fir.CopyOp, rewriter: Rewriter) -> None:
    if on_device(op.source) or on_device(op.destination):
        transfer(op.source, op.destination, rewriter)
        edit.erase(op)
    elif any(map(_is_managed_scalar, op.operands)):
        wait(rewriter)


def move_bytes(op: Operation, rewriter: Rewriter) -> None:
    target, source, size = op.operands
    if on_device(source) or on_device(target):
        transfer_bytes(source, target, size, rewriter)
        edit.erase(op)


def convert_characters(op: fir.CharConvertOp, rewriter: Rewriter) -> None:
    for access in (Access(op, 0, True, False, op.count), Access(op, 2, False, True, op.count)):
        if on_device(access.address):
            stage(access, rewriter, rewriter.unit.after(op))


def save_result(op: fir.SaveResultOp, rewriter: Rewriter) -> None:
    """Flang lets a function build its result in the variable that it is assigned to."""
    target, call = op.memref, op.value.owner
    if is_descriptor(target.type) or not on_device(target):
        return
    before = rewriter.unit.before(call if isinstance(call, Operation) else op)
    whole = before.embox(target, op.shape, op.typeparams)
    extents, lengths = before.extents(whole), before.lengths(whole)
    memory = before.allocate(fir.scalar_type(whole.type), extents, lengths)
    set_operand(op, 1, before.convert(memory, target.type))
    after = rewriter.unit.after(op)
    transfer(after.embox(op.memref, op.shape, op.typeparams), whole, after)
    after.create(fir.FreeMemOp, memory)
