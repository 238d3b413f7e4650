"""What rendering takes and gives."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from assay.core.batches import Batch
from assay.core.errors import Position
from assay.engine.base import UNSETTLED, ResultSet, Session
from assay.sql.tables import TableName
from assay.sql.types import Column


@dataclass(frozen=True)
class Overrides:
    """A unit test's replacements, with dbt's meaning."""

    macros: Mapping[str, Any] = field(default_factory=dict)
    vars: Mapping[str, Any] = field(default_factory=dict)
    env_vars: Mapping[str, Any] = field(default_factory=dict)
    # Python in place of macros, by package and name. Each is called with the Rendering, then the arguments.
    functions: Mapping[tuple[str, str], Callable[..., Any]] = field(default_factory=dict)
    batch: Batch | None = None  # of a microbatch model


class Introspection(Protocol):
    """Answers the questions that a template puts to the warehouse."""

    def tables(self) -> Sequence[TableName]:
        """The tables that exist."""

    def columns(self, table: TableName) -> Sequence[Column]:
        """Raises an AssayError for a table of which nothing is known."""

    def query(self, sql: str) -> ResultSet: ...


@runtime_checkable
class Trusting(Protocol):
    """An `Introspection` that needs no rows, and so can take it that a table outside the project exists."""

    def assumes(self, table: TableName) -> bool: ...


@dataclass(frozen=True)
class Span:
    """A stretch of output, from `start` to the next span, and where in the file it came from.

    Where other text was rendered in place of the node's file, `source_offset` counts from its start.
    """

    start: int
    line: int
    source_offset: int | None  # set where the output is the file's own text, character for character


@dataclass(frozen=True)
class Rendered:
    sql: str
    path: str
    spans: tuple[Span, ...]
    reads: Mapping[str, Position]  # the unique id of each node that ref() or source() gave, and where
    logs: tuple[str, ...] = ()  # from log(), print() and exceptions.warn()
    line: int | None = None  # where it starts, if it is only a part of its file
    is_repeatable: bool = False  # it owes nothing to the clock, the environment or other nodes' files
    arms: frozenset[int] = frozenset()  # those of the template's own `if`s that were taken, by number
    macro_arms: frozenset[tuple[str, int]] = frozenset()  # the same for its macros, with their unique ids
    source: str = ""  # the file's text, if that is what `source_offset` counts in
    session: Session = UNSETTLED  # what its header and hooks have set
    session_after_start: Session | None = None  # if that differs where on-run-start reaches the model
    configured: Mapping[str, Any] = field(default_factory=dict)  # what config() said of the rows to replace
    reads_batch: bool = False  # more than its parents' filters may change from one batch to the next
    running: Rendered | None = None  # the same before its clock was stopped

    def position(self, offset: int | None) -> Position:
        """The line that wrote the character at `offset`. A macro's output belongs to its call."""
        before = 0 if offset is None else bisect_right(self.spans, offset, key=lambda span: span.start)
        if not before:
            return Position(self.path, self.line)
        span = self.spans[before - 1]
        if self.source and offset is not None and span.source_offset is not None:
            return Position.at(self.path, self.source, span.source_offset + offset - span.start)
        lines_in = 0 if span.source_offset is None else self.sql.count("\n", span.start, offset)
        return Position(self.path, span.line + lines_in)
