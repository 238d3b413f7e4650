"""What a node is run on: the rows of its inputs as they were written, overrides and a clock."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Generic, TypeAlias, TypeVar

from assay.core.errors import Position
from assay.engine.base import ResultSet
from assay.files.cells import Cell
from assay.files.csv_table import CsvTable
from assay.project.model import Node, Project
from assay.render.interface import Overrides, Rendered
from assay.schema.seeds import read_seed

Value = TypeVar("Value")


@dataclass(frozen=True)
class Rows:
    position: Position
    columns: Mapping[str, Position]  # each with the place that first names it
    rows: Sequence[tuple[int, Sequence[Cell]]]  # a line, and a cell for each column
    sometimes_omitted: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Query:
    """Rows that are written as SQL, which may hold Jinja."""

    position: Position
    text: str


@dataclass(frozen=True)
class Sql:
    """Rows as SQL that has been rendered already."""

    rendered: Rendered

    @property
    def position(self) -> Position:
        return self.rendered.position(0)


Fixture: TypeAlias = Rows | Query | Sql


@dataclass(frozen=True)
class Mock:
    node: Node
    fixture: Fixture
    is_pure: bool = False  # it has only the columns that it lists, whatever the node has
    types: Mapping[str, str] = field(default_factory=dict)  # by column; these come before the node's own
    warn_if_unread: Position | None = None
    stored: ResultSet | None = (
        None  # the table that an earlier run left; `fixture` then only names its columns
    )
    samples: Sequence[Sequence[Cell]] = ()  # its rows in all runs, from which types are guessed


class Unmocked(Enum):
    """What stands for a parent that is not given."""

    REFUSED = "refused"  # only an ephemeral model runs, and a seed has its rows
    RUN = "run"  # every model runs, and a seed has its rows
    RUN_ON_NOTHING = "run on nothing"  # every model and snapshot runs; sources and seeds are empty
    EMPTY = "empty"  # every parent is empty


@dataclass(frozen=True)
class Setting(Generic[Value]):
    """A value with the place that sets it, for the message if it turns out to be wrong."""

    value: Value
    position: Position


@dataclass(frozen=True)
class Scenario:
    model: Node
    given: tuple[Mock, ...]
    overrides: Overrides = field(default_factory=Overrides)  # is_incremental holds for `model` alone
    override_positions: Mapping[tuple[str, str], Position] = field(default_factory=dict)  # by section, name
    unmocked: Unmocked = Unmocked.REFUSED
    now: datetime | None = None
    sources: Mapping[str, Query] = field(default_factory=dict)  # in place of nodes' files, by unique id
    runs: tuple[Scenario, ...] = ()  # for several runs in a row: each, with all that it is given
    run_name: str = ""  # for one of those, as in "run 2"

    @property
    def ever_given(self) -> list[Mock]:
        return [mock for run in self.runs or [self] for mock in run.given]


def rows_from_csv(table: CsvTable, path: str) -> Rows:
    header = Position(path, table.header_line)
    rows = [(line, [cell or None for cell in cells]) for line, cells in table.rows]
    return Rows(header, dict.fromkeys(table.header, header), rows)


def seed_rows(project: Project, seed: Node) -> Rows:
    return rows_from_csv(read_seed(project, seed), seed.path)
