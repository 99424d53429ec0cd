"""Allocating, loading, storing and copying."""

from __future__ import annotations

from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from fircg.builders.llvm import Int
from fircg.dialects import builtin, fir, llvm
from fircg.ir.fields import Properties, operands_of, type_of
from fircg.rewriting.pattern import ConversionPattern
from fircg.target.names import assembly_name

from .descriptor import Descriptor, is_only_read, snapshot
from .new_descriptor import WHOLE, is_plain_store
from .rewriter import Lowering

_ACCESS_KEYS = {
    "tbaa": "tbaa",
    "nontemporal": "nontemporal",
    "accessGroups": "access_groups",
    "access_groups": "access_groups",
    "alias_scopes": "alias_scopes",
    "noalias_scopes": "noalias_scopes",
}


def _access(op: Operation, memref: SSAValue) -> Properties | None:
    """The properties of the LLVM op that does this access."""
    is_volatile = type_of(memref).volatile  # type: ignore[attr-defined]
    if not (op.properties or op.attributes or is_volatile):
        return None
    entries = (op.properties | op.attributes).items()
    access = {_ACCESS_KEYS[key]: value for key, value in entries if key in _ACCESS_KEYS}
    return access | {"volatile_": builtin.UNIT} if is_volatile else access


def _object_type(op: fir.Allocation, rewriter: Lowering) -> Attribute:
    """The lowered type has the leading constant extents. A record without a fixed size is bytes."""
    scalar = fir.unwrap_sequence(op.in_type)
    if isinstance(scalar, fir.RecordType) and fir.has_dynamic_length(scalar):
        return builtin.i8
    return rewriter.types.in_memory(op.in_type)


def _record_size(op: fir.Allocation, record: fir.RecordType, rewriter: Lowering) -> Int:
    """The module has a function that gives the bytes of a record with length parameters."""
    name = f"{record.record_name}P.mem.size"
    name = assembly_name(name) if rewriter.lookup(assembly_name(name)) else name
    type, lengths = rewriter.function_type(rewriter.lookup(name)), rewriter.all(op.typeparams)
    if type is None or len(type.outputs) != 1 or not llvm.is_integer(type.result):
        what = "a derived type with length parameters"
        rewriter.fail(op, f"op cannot allocate {what}", f"no function @{name} gives its size")
    if type.inputs != tuple(map(type_of, lengths)):
        rewriter.fail(op, f"op has other length parameters than @{name} takes")
    return rewriter.resized(rewriter.call(name, lengths, type.result), builtin.i64)


def _object_count(op: fir.Allocation, rewriter: Lowering) -> Int:
    """How many objects of `_object_type`."""
    type = op.in_type
    scalar = fir.unwrap_sequence(type)
    count: Int = 1
    if fir.has_dynamic_length(scalar):
        if isinstance(scalar, fir.RecordType):
            count = _record_size(op, scalar, rewriter)
        elif op.typeparams:
            count = rewriter.index(op.typeparams[0])
    if isinstance(type, fir.SequenceType):
        lowered = 0 if fir.has_dynamic_length(scalar) else type.constant_rows
        for extent in type.shape[lowered:]:
            count = rewriter.mul(count, 1 if extent is None else extent)
    for operand in op.shape:
        count = rewriter.mul(count, rewriter.index(operand))
    return count


class AllocaLowering(ConversionPattern[fir.AllocaOp]):
    def match_and_rewrite(self, op: fir.AllocaOp, rewriter: Lowering) -> None:
        if rewriter.descriptors.is_required(op):
            with rewriter.descriptors.provide(op, rewriter):
                return
        count = _object_count(op, rewriter)
        count = max(count, 0) if isinstance(count, int) else count
        type = _object_type(op, rewriter)
        is_record = type is builtin.i8 and isinstance(
            fir.unwrap_sequence(op.in_type), fir.RecordType
        )
        alignment = rewriter.target.layout(op.in_type).alignment if is_record else 0
        address = rewriter.alloca(type, count, alignment)
        made: Any = address.owner
        if rewriter.stack is not llvm.ptr:
            made = made.operands[0].owner
        for key in ("bindc_name", "pinned"):
            if key in op.properties:
                made.attributes[key] = op.properties[key]
        rewriter.replace(op, address)


class AllocMemLowering(ConversionPattern[fir.AllocMemOp]):
    def match_and_rewrite(self, op: fir.AllocMemOp, rewriter: Lowering) -> None:
        each = rewriter.target.size_of(_object_type(op, rewriter))
        size = rewriter.mul(_object_count(op, rewriter), each)
        # An empty array is still allocated, and malloc(0) may give null.
        size = rewriter.integer(rewriter.at_least(size, 1))
        rewriter.replace(op, rewriter.call("malloc", [size], llvm.ptr))


class FreeMemLowering(ConversionPattern[fir.FreeMemOp]):
    def match_and_rewrite(self, op: fir.FreeMemOp, rewriter: Lowering) -> None:
        rewriter.call("free", [rewriter.get(op.heapref)])


def _aligned(alignment: int, rewriter: Lowering) -> list[dict[str, Attribute]] | None:
    """The argument attributes of a copy. A GPU copies by single bytes unless it is told better."""
    pointer: dict[str, Attribute] = {"llvm.align": builtin.int_attr(alignment)}
    return [pointer, pointer, {}] if rewriter.on_device else None


def _copy_descriptor(op: Operation, source: SSAValue, target: SSAValue, rewriter: Lowering) -> None:
    """`source` is an operand of the load or store `op`, and `target` is lowered."""
    size = rewriter.resized(Descriptor(source, rewriter).size(), builtin.i32)
    volatile = any(map(fir.is_volatile, op.operand_types))
    operands, aligned = (target, rewriter.get(source), size), _aligned(8, rewriter)
    copy = rewriter.create(llvm.MemcpyOp, *operands, volatile=volatile, arg_attrs=aligned)
    copy.properties.update(rewriter.descriptor_access)


class LoadLowering(ConversionPattern[fir.LoadOp]):
    """Loading a box copies the descriptor, since the one in memory may change."""

    def match_and_rewrite(self, op: fir.LoadOp, rewriter: Lowering) -> None:
        memref, type = op.memref, type_of(op.result)
        if not isinstance(type, fir.BaseBoxType):
            value = rewriter.load(rewriter.get(memref), rewriter.type(type), _access(op, memref))
            rewriter.replace(op, value)
        elif self.needs_storage(op, rewriter):
            with rewriter.descriptors.provide(op, rewriter) as storage:
                _copy_descriptor(op, memref, storage, rewriter)
        else:
            rewriter.contents[op.result] = snapshot(memref, rewriter)

    def needs_storage(self, op: fir.LoadOp, rewriter: Lowering) -> bool:
        if rewriter.descriptors.is_required(op) or fir.is_volatile(op.memref.type):
            return True
        return fir.is_assumed_rank(op.result.type) or not is_only_read(op.result)


class StoreLowering(ConversionPattern[fir.StoreOp]):
    def match_and_rewrite(self, op: fir.StoreOp, rewriter: Lowering) -> None:
        value, memref = operands_of(op)
        address, contents = rewriter.get(memref), rewriter.contents.get(value)
        if not isinstance(type_of(value), fir.BaseBoxType):
            rewriter.store(rewriter.get(value), address, _access(op, memref))
        elif contents and WHOLE in contents.known and is_plain_store(op):
            access = rewriter.descriptor_access | (_access(op, memref) or {})
            rewriter.store(rewriter.integer(contents.known[WHOLE]), address, access)
        else:
            _copy_descriptor(op, value, address, rewriter)


class CopyLowering(ConversionPattern[fir.CopyOp]):
    def match_and_rewrite(self, op: fir.CopyOp, rewriter: Lowering) -> None:
        layout = rewriter.target.layout(fir.unwrap_ref(op.source.type))
        size, aligned = rewriter.integer(layout.size), _aligned(layout.alignment, rewriter)
        source, target = rewriter.operands(op)
        volatile = any(map(fir.is_volatile, op.operand_types))
        cls = llvm.MemcpyOp if op.no_overlap else llvm.MemmoveOp
        rewriter.create(cls, target, source, size, volatile=volatile, arg_attrs=aligned)


class PrefetchLowering(ConversionPattern[fir.PrefetchOp]):
    def match_and_rewrite(self, op: fir.PrefetchOp, rewriter: Lowering) -> None:
        hints = {"rw": int(op.rw), "hint": op.locality_hint, "cache": int(op.cache_type)}
        rewriter.create(llvm.INTRINSICS["prefetch"], rewriter.get(op.memref), **hints)


PATTERNS = [
    AllocaLowering(),
    AllocMemLowering(),
    FreeMemLowering(),
    LoadLowering(),
    StoreLowering(),
    CopyLowering(),
    PrefetchLowering(),
]
