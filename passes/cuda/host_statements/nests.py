"""The loops that Flang makes for an array expression, and which of their addresses are linear."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from xdsl.ir import Operation, OpResult, SSAValue

from fircg.analysis.effects import Effect, effect_of
from fircg.analysis.variables import storage_of
from fircg.dialects import arith, builtin, fir
from fircg.ir import edit
from fircg.ir.fields import blocks_in, operands_of, ops_in, walk

from ..rewriter import Rewriter
from .accesses import Access, accesses_of, on_device
from .library_routines import library_name

Loops = frozenset[Operation]
_NO_LOOPS: Loops = frozenset()
_DEEPEST = 64
"""How far a value is followed back to its operands."""
_DIVISIONS = (arith.DivSIOp, arith.DivUIOp, arith.RemSIOp, arith.RemUIOp)


def outermost_nests(root: Operation) -> Iterator[fir.CountedLoop]:
    """Those inside `root`. A user's DO loop is none: it stores its index in a variable."""
    for region in root.regions:
        for op in [op for block in blocks_in(region) for op in ops_in(block) if op.regions]:
            if isinstance(op, fir.CountedLoop) and not _stores_index(op):
                yield op
            else:
                yield from outermost_nests(op)


def _stores_index(loop: fir.CountedLoop) -> bool:
    body = loop.body
    return any(isinstance(op, fir.StoreOp) and op.value in body.args for op in body.ops)


class Nest:
    def __init__(self, root: fir.CountedLoop) -> None:
        self.root, self.ops = root, walk(root)
        self.accesses = [access for op in self.ops for access in accesses_of(op)]
        self.device_accesses = [access for access in self.accesses if on_device(access.address)]
        self._inside = set(self.ops)
        self._written = {storage_of(a.address).root for a in self.accesses if a.writes}
        self._written |= {storage_of(op.memref).root for op in edit.find(root, fir.StoreOp)}
        self._loops: dict[SSAValue, Loops | None] = {}
        self._keys: dict[SSAValue, int] = {}
        self._numbers: dict[Hashable, int] = {}

    def is_closed(self) -> bool:
        """Whether its accesses are its only way to change device memory or to see its changes.

        A pure function may read a device variable by itself. It must see the values from before
        the statement, and does.
        """
        return all(map(_is_harmless, self.ops))

    def loops_around(self, op: Operation) -> list[fir.CountedLoop]:
        """From the inside out."""
        return [parent for parent in self._parents(op) if isinstance(parent, fir.CountedLoop)]

    def _parents(self, op: Operation) -> Iterator[Operation]:
        while op is not self.root and (parent := op.parent_op()) is not None:
            yield (op := parent)

    def has_fixed_bounds(self, loop: fir.CountedLoop) -> bool:
        return all(map(self.is_invariant, (loop.lower_bound, loop.upper_bound, loop.step)))

    def is_section(self, access: Access) -> bool:
        """Whether it runs on each trip of a rectangle of loops, which each move it by a stride."""
        return (
            all(
                isinstance(parent, fir.DoLoopOp) and self.has_fixed_bounds(parent)
                for parent in self._parents(access.op)
            )
            and self.moving_loops(access.address) is not None
            and (access.length is None or self.is_invariant(access.length))
        )

    def is_invariant(self, value: SSAValue) -> bool:
        return self.moving_loops(value) == _NO_LOOPS

    def moving_loops(self, value: SSAValue, depth: int = 0) -> Loops | None:
        """The loops in whose indices `value` is linear. None unless `before` can compute it."""
        if value not in self._loops:
            self._loops[value] = self._follow(value, depth) if depth < _DEEPEST else None
        return self._loops[value]

    def _follow(self, value: SSAValue, depth: int) -> Loops | None:
        owner = value.owner if isinstance(value.owner, Operation) else value.owner.parent_op()
        if owner not in self._inside:
            return _NO_LOOPS
        if not isinstance(value, OpResult):
            is_index = isinstance(owner, fir.DoLoopOp) and value is owner.induction_var
            return frozenset([owner]) if is_index else None
        if not self._can_hoist(value.op):
            return None
        parts = [self.moving_loops(each, depth + 1) for each in operands_of(value.op)]
        if None in parts:
            return None
        moving = [each for each, part in zip(operands_of(value.op), parts, strict=True) if part]
        if moving and not _is_linear(value.op, moving):
            return None
        return _NO_LOOPS.union(*filter(None, parts))

    def _can_hoist(self, op: Operation) -> bool:
        """The loops may have no trips, so it must be safe to run where it would not have."""
        if isinstance(op, fir.LoadOp):
            address = op.memref
            while (part := edit.defined_by(address, fir.CoordinateOp)) and not part.coor:
                address = part.ref
            storage = storage_of(address)
            return (
                effect_of(op) == Effect.READS
                and isinstance(address.owner, fir.Variable)
                and address.owner not in self._inside
                and (address.owner.uniq_name or "").startswith("_Q")
                and "optional" not in storage.attributes
                and storage.root not in self._written
                and not any(on_device(access.address) for access in accesses_of(op))
            )
        if isinstance(op, _DIVISIONS):
            return bool(arith.constant_value(op.operands[1]))
        return not op.regions and effect_of(op) == Effect.NONE and not _may_be_absent(op)

    def before(
        self, value: SSAValue, rewriter: Rewriter, known: dict[SSAValue, SSAValue] | None = None
    ) -> SSAValue:
        """`value` computed ahead of the nest. `known` has the indices, and gains what is made."""
        known = {} if known is None else known
        if value not in known and isinstance(value, OpResult) and value.op in self._inside:
            for operand in operands_of(value.op):
                self.before(operand, rewriter, known)
            edit.clone(value.op, rewriter, known)
        return known.get(value, value)

    def key(self, value: SSAValue, depth: int = 0) -> int:
        """Values with the same key are equal on each trip."""
        if value not in self._keys:
            form: Hashable = value
            if isinstance(value, OpResult) and depth < _DEEPEST and not value.op.regions:
                op = value.op
                if effect_of(op) == Effect.NONE or (op in self._inside and self._can_hoist(op)):
                    operands = [self.key(each, depth + 1) for each in operands_of(op)]
                    form = (op.name, value.index, value.type, *op.properties.items(), *operands)
            self._keys[value] = self._numbers.setdefault(form, len(self._numbers))
        return self._keys[value]


def _may_be_absent(op: Operation) -> bool:
    """Flang asks whether an optional is present before it looks into its descriptor."""
    return isinstance(op.parent_op(), fir.IfOp) and any(
        isinstance(value.type, fir.BaseBoxType) for value in operands_of(op)
    )


def _is_linear(op: Operation, moving: list[SSAValue]) -> bool:
    if any(isinstance(value.type, fir.BaseBoxType) for value in moving):
        return False
    if isinstance(op, fir.ConvertOp):
        types = op.value.type, op.result.type
        are_addresses = not any(map(fir.is_trivial, types))
        return are_addresses or (all(map(fir.is_integer, types)) and builtin.i1 not in types)
    if isinstance(op, fir.ArrayCoorOp):
        return not set(moving) & set(op.typeparams)
    if isinstance(op, arith.MulIOp):
        return len(moving) == 1
    return isinstance(op, arith.AddIOp | arith.SubIOp | fir.CoordinateOp)


def _is_harmless(op: Operation) -> bool:
    if isinstance(op, fir.SaveResultOp):
        return not on_device(op.memref)
    if not isinstance(op, fir.CallOp | fir.DispatchOp):
        is_plain = isinstance(op, fir.ResultOp | fir.StoreOp | fir.FreeMemOp)
        is_plain = is_plain or op.name.startswith("llvm.intr.stack") or bool(op.regions)
        return is_plain or bool(accesses_of(op)) or effect_of(op) <= Effect.MARKS
    if library_name(op).startswith(("PushDescriptor", "Size", "Lbound", "Ubound")):
        return True
    staged = [access.address for access in accesses_of(op) if not access.writes]
    if any(on_device(each) for each in operands_of(op) if _refers(each) and each not in staged):
        return False
    if name := library_name(op):
        return not name.startswith(("io", "CUF"))
    # The elemental intrinsics become calls of C's functions, which have no attributes.
    is_intrinsic = isinstance(op, fir.CallOp) and not (op.callee_name or "_Q").startswith("_Q")
    return "pure" in op.procedure_attrs if op.procedure_attrs else is_intrinsic


def _refers(value: SSAValue) -> bool:
    return not fir.is_trivial(value.type)
