"""What is known of a model's SQL, as plain data that JSON can hold."""

from __future__ import annotations

from typing import Any, NamedTuple

# Stands for the columns that a macro asks for and that only the warehouse knows.
UNKNOWN_COLUMNS = "assay_unknown_columns"


class Output(NamedTuple):
    """A column of a query or, if its name is `*`, all those of `parent` but the ones in `without`."""

    name: str  # "" if the SQL gives it none
    line: int  # where it gets its name
    parent: str | None = None  # the node from which it comes unchanged
    column: str | None = None  # its name there
    is_quoted: bool = False
    is_named_here: bool = False  # by an alias, and not merely read under the name that it had
    without: tuple[str, ...] = ()
    ratio_of: tuple[str, ...] = ()  # for a quotient of aggregates or of columns, the two expressions
    formulas: tuple[str, ...] = ()  # the columns and aggregate that it stands for, as `ratio_of` spells them
    is_raw: bool = False  # a `*` brought it from a source or a seed, and no model has named it

    @property
    def is_aggregate(self) -> bool:
        return any(formula.endswith(")") for formula in self.formulas)


class Step(NamedTuple):
    """A clause that changes which rows there are."""

    kind: str  # join, filter, aggregate, distinct, qualify, union, limit, expansion or series
    line: int


class HardCoded(NamedTuple):
    name: str  # its parts, without quotes, joined by dots
    line: int
    start: int | None  # where it is in the file, unless Jinja wrote some of it
    end: int | None

    @property
    def is_looked_up(self) -> bool:
        """Jinja asked the warehouse for it, as `adapter.get_relation` does, and got no answer."""
        return self.name == "None" and self.start is None


class LeftJoin(NamedTuple):
    """The right side of one."""

    name: str
    line: int
    extracts_json: bool
    parents: tuple[str, ...]


class Calculation(NamedTuple):
    name: str
    line: int
    last_line: int
    depth: int  # of calls and CASE expressions
    terms: int  # columns and constants


class Facts(NamedTuple):
    outputs: tuple[Output, ...]
    steps: tuple[Step, ...]
    hard_coded: tuple[HardCoded, ...]
    left_joins: tuple[LeftJoin, ...]
    calculations: tuple[Calculation, ...]
    tables: int  # how many its rows come from
    computes: bool  # some column is more than a rename or a cast
    extracts_json: bool

    @staticmethod
    def from_data(data: list[Any]) -> Facts:
        kinds: tuple[Any, ...] = (Output, Step, HardCoded, LeftJoin, Calculation)
        lists: list[Any] = [tuple(map(kind._make, rows)) for kind, rows in zip(kinds, data, strict=False)]
        return Facts._make([*lists, *data[len(kinds) :]])
