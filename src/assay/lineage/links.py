"""The parts of the column graph."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

ROWS = ""  # in place of a column: which rows a node has
OTHERS = "*"  # in place of a column: all of a node's that nothing lists


class Kind(Enum):
    UNCHANGED = "unchanged"
    COMPUTED = "computed"
    FILTER = "filter"
    JOIN = "join"
    GROUP = "group"
    UNKNOWN = "unknown"  # the reader's SQL cannot be read


@dataclass(frozen=True, order=True)
class ColumnId:
    node: str  # its unique id
    name: str  # in lower case, or ROWS or OTHERS


@dataclass(frozen=True)
class Link:
    source: ColumnId
    target: ColumnId
    kind: Kind
    field: str = ""  # the part of a struct that is read
    is_certain: bool = True  # false if the name may belong to another table
    run: str = ""  # "first" or "incremental", if only that run of the model has it


@dataclass(frozen=True)
class Gap:
    """A place where the lineage cannot be followed."""

    column: ColumnId
    reason: str  # a sentence
