"""Every use of xDSL's private fields.

xDSL's constructors and accessors cost several times what a whole conversion may spend on an op.
These functions build and edit the same objects directly; test_fields.py compares the two.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import (
    Attribute,
    Block,
    BlockArgument,
    Operation,
    OpResult,
    Region,
    SSAValue,
    SSAValues,
    Use,
)

from ..support.allocation import bare, single

OpT = TypeVar("OpT", bound=Operation)
Properties = dict[str, Attribute]
Location = Any  # xDSL's union of locations is closed, and we add to it

_NOWHERE = UnknownLoc()


def operands_of(op: Operation) -> tuple[SSAValue, ...]:
    return op._operands


def successors_of(op: Operation) -> tuple[Block, ...]:
    return op._successors


def type_of(value: SSAValue) -> Attribute:
    return value._type


class Values(SSAValues[Any]):
    """xDSL's tuple of values, indexed in C."""

    if not TYPE_CHECKING:
        __getitem__ = tuple.__getitem__


class _HashedInC:
    if not TYPE_CHECKING:
        __hash__ = object.__hash__
        __eq__ = object.__eq__


class _Block(_HashedInC, Block):
    """A block that is cheap as a dictionary key, and to look into."""

    if not TYPE_CHECKING:
        __slots__ = (
            "_args",
            "_first_op",
            "_last_op",
            "_next_block",
            "_prev_block",
            "first_use",
            "parent",
        )


class Result(_HashedInC, OpResult[Attribute]):
    """An op's result that is cheap as a dictionary key."""

    index = 0

    if not TYPE_CHECKING:
        __slots__ = ("_type", "first_use", "op")

        def __init__(self, type, op, index):
            self._type, self.op, self.index, self.first_use = type, op, index, None


class Argument(_HashedInC, BlockArgument[Attribute]):
    """A block's argument that is cheap as a dictionary key."""

    if not TYPE_CHECKING:
        __slots__ = ("_type", "block", "first_use", "index", "location")

        def __init__(self, type, block, index, location=_NOWHERE):
            self._type, self.block, self.index, self.location = type, block, index, location
            self.first_use = None


if not TYPE_CHECKING:  # xDSL's getters, as second names of the slots
    Result.type, Argument.type = Result._type, Argument._type
    _Block.args, _Block.first_op, _Block.last_op = _Block._args, _Block._first_op, _Block._last_op


class _Use(Use):
    if not TYPE_CHECKING:
        __slots__ = ("_index", "_next_use", "_operation", "_prev_use")


_NO_VALUES = Values()

OP_SLOTS = (
    *("parent", "_prev_op", "_next_op", "_operands", "_operand_uses", "results", "properties"),
    *("attributes", "location", "regions", "_successors", "look"),
)
"""A slot is read faster than an entry of `__dict__`, but hides xDSL's default for its field."""


def blank_op(cls: type[OpT]) -> OpT:
    """An op with those defaults, for xDSL's constructor to fill."""
    op: Any = bare(cls)
    op.parent = op._prev_op = op._next_op = op.look = None
    op._operands = op.results = _NO_VALUES
    op._operand_uses = op._successors = op.regions = ()
    return op  # type: ignore[no-any-return]


def operand_getter(index: int | slice) -> property:
    return property(lambda op: op._operands[index])


def result_getter(index: int | slice) -> property:
    return property(lambda op: op.results[index])


def property_getter(key: str, default: Any, decode: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def get(op: Operation) -> Any:
        value = op.properties.get(key)
        return default if value is None else decode(value)

    return get


def segment_getter(sizes: str, index: int) -> Callable[[Any], Sequence[SSAValue]]:
    """For the operands in one segment, whose sizes are in the property `sizes`."""
    return lambda op: op._operands[op.properties[sizes].spans[index]]


def insert_op(
    block: Block,
    before: Operation | None,
    cls: type[OpT],
    operands: Sequence[SSAValue],
    types: Sequence[Attribute],
    properties: Properties,
    location: Location,
) -> OpT:
    """Make an op in `block`, before another or else at the end. It keeps `properties` itself."""
    op: Any = bare(cls)
    op.properties = properties
    op.attributes = {}
    op.location = location
    op.regions = op._successors = ()
    op.look = None
    if before is None and (last := block._last_op) is not None:
        op.parent = block
        op._prev_op = last
        op._next_op = None
        last._next_op = block._last_op = op
    elif before is not None and (last := before._prev_op) is not None:
        op.parent, op._prev_op, op._next_op = block, last, before
        last._next_op = before._prev_op = op
    else:
        link(op, block, before)
    op._operands = values = tuple(operands)
    uses: list[Use] = []
    for value in values:
        use = bare(_Use)
        use._operation = op
        use._index = len(uses)
        use._prev_use = None
        first = use._next_use = value.first_use
        if first is not None:
            first._prev_use = use
        value.first_use = use
        uses.append(use)
    op._operand_uses = tuple(uses)
    if len(types) == 1:
        result = bare(Result)
        result._type = types[0]
        result.op = op
        result.first_use = None
        op.results = single(Values, result)
    elif types:
        op.results = Values([Result(type, op, index) for index, type in enumerate(types)])
    else:
        op.results = _NO_VALUES
    return op  # type: ignore[no-any-return]


def new_op(
    cls: type[OpT],
    operands: Sequence[SSAValue],
    types: Sequence[Attribute],
    properties: Properties,
    location: Location,
) -> OpT:
    """Make an op that is in no block."""
    scratch = bare(Block)
    scratch._last_op = None
    op = insert_op(scratch, None, cls, operands, types, properties, location)
    op.parent = None
    return op


def use_xdsl_values(op: Operation) -> None:
    """xDSL's own op classes expect a slice of their values to be its kind of tuple again."""
    op._operands, op.results = SSAValues(op._operands), SSAValues(op.results)


def link(op: Operation, block: Block, before: Operation | None) -> None:
    """Put a detached op into `block`, before another or else at the end."""
    previous = op._prev_op = block._last_op if before is None else before._prev_op
    op._next_op = before
    op.parent = block
    if previous is None:
        block._first_op = op
    else:
        previous._next_op = op
    if before is None:
        block._last_op = op
    else:
        before._prev_op = op


def unlink(op: Operation) -> None:
    """Take an op out of its block. It keeps its operands and its uses."""
    block, previous, following = op.parent, op._prev_op, op._next_op
    assert block is not None
    if previous is None:
        block._first_op = following
    else:
        previous._next_op = following
    if following is None:
        block._last_op = previous
    else:
        following._prev_op = previous
    op.parent = op._prev_op = op._next_op = None


def stand_in(op: OpT) -> OpT:
    """A detached look-alike whose operands and successors are all different, and unused."""
    copy = blank_op(op.__class__)
    copy.properties, copy.attributes, copy.results = op.properties, op.attributes, op.results
    copy._operands = Values([Result(value._type, copy, 0) for value in op._operands])
    copy._successors = tuple([new_block() for _ in op._successors])
    return copy


def set_successors(op: Operation, blocks: Sequence[Block]) -> None:
    """Give successors to an op that has none."""
    uses = []
    for index, block in enumerate(blocks):
        use = bare(_Use)
        use._operation, use._index, use._prev_use, use._next_use = op, index, None, block.first_use
        if block.first_use is not None:
            block.first_use._prev_use = use
        block.first_use = use
        uses.append(use)
    op._successors, op._successor_uses = tuple(blocks), tuple(uses)


def new_block() -> Block:
    block: Block = bare(_Block)
    block._args = ()
    block._first_op = block._last_op = block._prev_block = block._next_block = None
    block.first_use = block.parent = None
    return block


def add_argument(block: Block, type: Attribute, location: Location) -> BlockArgument:
    argument = Argument(type, block, len(block._args), location)
    block._args += (argument,)
    return argument


def set_arguments(block: Block, arguments: Sequence[BlockArgument]) -> None:
    """Reorder the arguments of a block, and drop the unused ones that are left out."""
    for index, argument in enumerate(arguments):
        argument.index = index
    block._args = tuple(arguments)


def link_block(block: Block, region: Region, after: Block | None = None) -> Block:
    """Put a detached block into `region`, after another or else at the end."""
    previous = block._prev_block = after or region._last_block
    following = block._next_block = None if previous is None else previous._next_block
    block.parent = region
    if previous is None:
        region._first_block = block
    else:
        previous._next_block = block
    if following is None:
        region._last_block = block
    else:
        following._prev_block = block
    return block


def unlink_block(block: Block) -> None:
    region, previous, following = block.parent, block._prev_block, block._next_block
    assert region is not None
    if previous is None:
        region._first_block = following
    else:
        previous._next_block = following
    if following is None:
        region._last_block = previous
    else:
        following._prev_block = previous
    block.parent = block._prev_block = block._next_block = None


def new_region(parent: Operation | None = None) -> Region:
    region: Region = bare(Region)
    if parent is not None:
        region.parent = parent
        parent.regions += (region,)
    return region


def set_type(value: SSAValue, type: Attribute) -> None:
    """Change a value's type in place."""
    value._type = type


def set_operand(op: Operation, index: int, value: SSAValue) -> None:
    operands, use = list(op._operands), op._operand_uses[index]
    operands[index].remove_use(use)
    value.add_use(use)
    operands[index] = value
    op._operands = op._operands.__class__(operands)


def replace_uses(old: SSAValue, new: SSAValue) -> None:
    if old is not new:
        while (use := old.first_use) is not None:
            set_operand(use._operation, use._index, new)


def users(value: SSAValue | Block) -> list[Operation]:
    """The ops that use `value`, once for each use."""
    found, use = [], value.first_use
    while use is not None:
        found.append(use._operation)
        use = use._next_use
    return found


def ops_in(block: Block) -> list[Operation]:
    found, op = [], block._first_op
    while op is not None:
        found.append(op)
        op = op._next_op
    return found


def blocks_in(region: Region) -> list[Block]:
    found, block = [], region._first_block
    while block is not None:
        found.append(block)
        block = block._next_block
    return found


def walk(root: Operation) -> list[Operation]:
    """`root` and all ops inside it, in the order of the text. The list is a snapshot."""
    found = [root]
    _walk_regions(root.regions, found)
    return found


def _walk_regions(regions: Iterable[Region], found: list[Operation]) -> None:
    for region in regions:
        block = region._first_block
        while block is not None:
            op = block._first_op
            while op is not None:
                found.append(op)
                if op.regions:
                    _walk_regions(op.regions, found)
                op = op._next_op
            block = block._next_block


class Look:
    """Stands for one signature. The reader and the verifier leave it on each op as `op.look`, to
    spare the stage that comes straight after them from working the signature out again."""

    __slots__ = ("needs", "passed")

    def __init__(self) -> None:
        self.needs: int | None = None
        """The further checks that its ops need, once the signature has passed."""
        self.passed: list[slice] | None = None
        """The operands that its ops pass to each successor."""


def signature(op: Operation) -> tuple[object, ...]:
    """A key that is equal for ops that differ only in the identity of their values and blocks.

    It holds the ids of types and attributes, so it is valid only while they live.
    """
    key: list[object] = [op.__class__]
    for value in op._operands:
        key.append(id(value._type))
    key.append(op._successors and len(op._successors))
    for value in op.results:
        key.append(id(value._type))
    if op.regions:
        key.append(-len(op.regions))
    if op.properties:
        for name, attribute in op.properties.items():
            key.append(name)
            key.append(id(attribute))
    if op.attributes:
        key.append(None)
        for name, attribute in op.attributes.items():
            key.append(name)
            key.append(id(attribute))
    return tuple(key)
