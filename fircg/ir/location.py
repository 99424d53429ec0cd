"""The locations that ops come from."""

from __future__ import annotations

from xdsl.dialects.builtin import (
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    NameLoc,
    UnknownLoc,
)
from xdsl.ir import Attribute

from ..support.allocation import bare
from ..support.source import Place, Placed, Source, place_of
from .attribute import Attr, Standalone
from .builtin import array_attr, string_attr, unchecked

UNKNOWN = UnknownLoc()


class Position(Standalone, Placed):
    """Where an op stands in its input. Line and column are worked out only when asked for."""

    __slots__ = ("offset", "source")

    name = "builtin.position"
    source: Source
    offset: int

    def place(self) -> Place:
        return self.source.place(self.offset)

    data = property(place)


def position(source: Source, offset: int) -> Position:
    made: Position = bare(Position)
    made.source, made.offset = source, offset
    return made


class FileRange(Attr, Placed):
    """`"file":line:column to line:column`, which xDSL lacks."""

    name = "builtin.file_range"
    start: FileLineColLoc
    end_line: int
    end_column: int

    def place(self) -> Place | None:
        return place_of(self.start)


LOCATIONS = (Position, FileLineColLoc, UnknownLoc, FusedLoc, NameLoc, CallSiteLoc, FileRange)


def file_location(file: str, line: int, column: int) -> FileLineColLoc:
    row, offset = unchecked(IntAttr, data=line), unchecked(IntAttr, data=column)
    return unchecked(FileLineColLoc, filename=string_attr(file), line=row, column=offset)


def fused(metadata: Attribute, location: Attribute) -> FusedLoc:
    """`location`, carrying `metadata`."""
    return unchecked(FusedLoc, locations=array_attr([location]), metadata=metadata)
