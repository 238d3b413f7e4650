"""Tables and their columns, as the resolver finds them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from assay.sql.tables import KnownColumn, Schema, TableName
from assay.sql.types import SqlType

if TYPE_CHECKING:
    from sqlglot import exp

ELEMENT = "[]"
ROW = "*"  # a whole row, used as one value


class Origin(NamedTuple):
    """A column of an input, from which something is worked out."""

    table: TableName | None  # None if it is none of the given tables
    column: str | None  # in lower case, or ROW; None if it may be any
    shows_value: bool = True  # false if it is only counted, or tested for NULL


Origins: TypeAlias = frozenset[Origin]
NOWHERE: Origins = frozenset()
UNFOLLOWED: Origins = frozenset({Origin(None, None)})


class Use(Enum):
    """Where uses disagree, the first that fits the values wins."""

    JSON = "json"
    MAP = "map"
    ARRAY = "array"
    INSTANT = "instant"
    NUMBER = "number"
    BOOLEAN = "boolean"
    TEXT = "text"

    __hash__ = object.__hash__  # as for `Kind`


@dataclass(eq=False, slots=True)
class InputColumn:
    name: str
    type: SqlType | None = None
    is_assumed: bool = True  # its table is open
    is_listed: bool = False  # the table's schema has it, so it is no guess
    is_guess: bool = False  # its type was worked out from a column whose own is unknown
    is_read: bool = False
    uses: set[Use] = field(default_factory=set)
    is_added: bool = False  # a number or a date, then
    is_ranked: bool = False  # its order matters, which differs between text and numbers or dates
    peer_types: list[SqlType] = field(default_factory=list)
    peers: list[InputColumn] = field(default_factory=list)  # columns that must have the same type
    parts: dict[str, InputColumn] = field(default_factory=dict)  # the fields that are read, or ELEMENT


class Input:
    """A table that a query reads. If it is open, it gains each column that the query asks of it."""

    def __init__(self, schema: Schema, name: TableName | None = None) -> None:
        self.name, self.is_open, self.lacks = name, schema.is_open, schema.lacks
        self.columns = [
            InputColumn(each.name, each.type, schema.is_open, True, each.is_guess) for each in schema.columns
        ]
        self._origins: dict[str | None, Origins] = {}
        self._by_name: dict[str, list[InputColumn]] = {}  # in lower case, which a read never changes
        for column in self.columns:
            self._by_name.setdefault(column.name.lower(), []).append(column)

    @property
    def schema(self) -> Schema:
        return Schema(
            tuple(KnownColumn(c.name, c.type, c.is_guess) for c in self.columns), self.is_open, self.lacks
        )

    @property
    def shape(self) -> Shape:
        if self.is_open:
            return Shape([Rest((self,), frozenset(self.lacks))])
        return Shape([self.output(column) for column in self.columns])

    def output(self, column: InputColumn) -> Output:
        return Output(column.name, self.origin(column.name.lower()), column, is_uncertain=column.type is None)

    def origin(self, column: str | None) -> Origins:
        """Kept, because a set remembers its members' hashes, and a table's name is slow to hash."""
        if column not in self._origins:
            self._origins[column] = frozenset({Origin(self.name, column)})
        return self._origins[column]

    def find(self, name: str) -> InputColumn | None:
        if not (alike := self._by_name.get(name.lower())):
            return None
        return next((column for column in alike if column.name == name), alike[0]) if alike[1:] else alike[0]

    def ensure(self, name: str) -> InputColumn:
        if (column := self.find(name)) is None:
            self.columns.append(column := InputColumn(name))
            self._by_name[name.lower()] = [column]
        return column

    def put_first(self, names: Iterable[str]) -> None:
        self.columns = list(dict.fromkeys([*map(self.ensure, names), *self.columns]))


@dataclass(slots=True, eq=False)
class Output:
    """A column of a query, or of a table in it. Never change one: it is not frozen only as that is slow."""

    name: str
    made_from: Origins = NOWHERE
    passes: InputColumn | None = None  # the input column that it is, unchanged
    akin: InputColumn | None = None  # one whose type it shares, as max(x) does
    cast: SqlType | None = None
    is_uncertain: bool = False  # it is worked out from a column whose type is not known
    node: exp.Expr | None = None  # the expression that last selected it, in the first arm of a union
    named_by: exp.Expr | None = None  # the identifier that first gave it this name
    row: Shape | None = None  # its fields, if it is a whole row of a table

    @property
    def typed_like(self) -> InputColumn | None:
        return self.passes or self.akin

    @property
    def type(self) -> SqlType | None:
        return self.passes.type if self.passes else self.cast

    def also_from(self, origins: Origins) -> Output:
        if origins <= self.made_from:
            return self
        other = self.named(self.name, self.node, self.named_by)
        other.made_from = self.made_from | origins
        return other

    def named(self, name: str, node: exp.Expr | None, named_by: exp.Expr | None) -> Output:
        return Output(
            name,
            self.made_from,
            self.passes,
            self.akin,
            self.cast,
            self.is_uncertain,
            node,
            named_by,
            self.row,
        )

    def part(self, name: str) -> Output:
        """A field of a struct, or the element of an array."""
        if self.row and (
            found := self.row.find(name) or next((r.assume(name) for r in self.row.may_have(name)), None)
        ):
            return found.also_from(self.made_from)
        if self.passes is None or self.passes.type is not None:
            return Output("", self.made_from, is_uncertain=self.is_uncertain)
        inner = self.passes.parts.setdefault(name.lower(), InputColumn(name))
        return Output(inner.name, self.made_from, inner, is_uncertain=True)


@dataclass(frozen=True, slots=True, eq=False)
class Rest:
    """Columns that cannot be listed: those of open tables, or else of something like a table function."""

    tables: tuple[Input, ...] = ()  # more than one are the arms of a union
    hidden: frozenset[str] = frozenset()  # left out of a star, in lower case
    made_from: Origins = NOWHERE  # besides the column of the same name in `tables`
    is_foreign: bool = False  # it has the columns of a table or a file that was not given
    needs_struct: bool = False  # there are none, unless an unnest() with an alias is given structs

    def also_from(self, origins: Origins) -> Rest:
        return replace(self, made_from=self.made_from | origins)

    def origins(self, name: str | None) -> Origins:
        column = name and name.lower()
        listed = [table.origin(column) for table in self.tables]
        return self.made_from.union(*listed, [Origin(None, column)] if self.is_foreign else ())

    def assume(self, name: str) -> Output:
        """Takes it that there is such a column."""
        if not self.tables:
            return Output(name, self.origins(name), is_uncertain=True)
        first, *others = (table.ensure(name) for table in self.tables)
        for other in others:
            link(first, other)
        return Output(first.name, self.origins(name), first, is_uncertain=first.type is None)


@dataclass(frozen=True, eq=False)
class Shape:
    items: Sequence[Output | Rest] = ()
    filtered_by: Origins = NOWHERE  # what decides which rows there are

    @cached_property
    def columns(self) -> list[Output]:
        return [item for item in self.items if isinstance(item, Output)]

    @cached_property
    def rests(self) -> list[Rest]:
        return [item for item in self.items if isinstance(item, Rest)]

    @property
    def open_to(self) -> list[Rest]:
        """The open inputs whose every column passes through."""
        return [rest for rest in self.rests if rest.tables]

    @property
    def is_opaque(self) -> bool:
        return any(not rest.tables for rest in self.rests)

    @cached_property
    def made_from(self) -> Origins:
        """The origins of a whole row."""
        listed = (column.made_from for column in self.columns)
        return NOWHERE.union(*listed, *(rest.origins(None) for rest in self.rests))

    def may_have(self, name: str) -> list[Rest]:
        return [rest for rest in self.rests if name.lower() not in rest.hidden]

    def has(self, name: str) -> bool:
        """Whether it is known to."""
        listed = (table.find(name) for rest in self.may_have(name) for table in rest.tables)
        return name.lower() in self._by_name or any(listed)

    def find(self, name: str) -> Output | None:
        """In any letter case: whether the case is right is for the engine to say."""
        if alike := self._by_name.get(name.lower()):
            found = next((output for output in alike if output.name == name), alike[0])
            return found.also_from(self.origins(name)) if len(alike) > 1 else found
        for rest in self.may_have(name):
            if any(table.find(name) for table in rest.tables):
                found = rest.assume(name)
                return found.also_from(self.origins(name)) if len(self.rests) > 1 else found
        return None

    def origins(self, name: str) -> Origins:
        """Of every column that may have the name, such as one of a table that this query has built."""
        listed = (output.made_from for output in self._by_name.get(name.lower(), ()))
        return NOWHERE.union(*listed, *(rest.origins(name) for rest in self.may_have(name)))

    @cached_property
    def _by_name(self) -> dict[str, list[Output]]:
        by_name: dict[str, list[Output]] = {}
        for output in self.columns:
            by_name.setdefault(output.name.lower(), []).append(output)
        return by_name


FOREIGN = Shape([Rest(is_foreign=True)])


def packed(origins: Origins) -> Origins:
    """Of one value that holds a whole row."""
    return frozenset(origin._replace(column=origin.column or ROW) for origin in origins)


def opaque(made_from: Origins) -> Shape:
    return Shape([Rest(made_from=made_from)])


def link(one: InputColumn, other: InputColumn) -> None:
    if one is not other and other not in one.peers:
        one.peers.append(other)
        other.peers.append(one)


def merged(one: Output, other: Output) -> Output:
    """The column that holds the values of both, which must therefore have one type."""
    if one.typed_like and other.typed_like:
        link(one.typed_like, other.typed_like)
    for side, peer in ((one, other), (other, one)):
        if side.typed_like and peer.cast:
            side.typed_like.peer_types.append(peer.cast)
    if one.type == other.type and (one.type or (one.passes and other.passes)):
        return one.also_from(other.made_from)
    is_uncertain = one.is_uncertain or other.is_uncertain
    return Output(
        one.name,
        one.made_from | other.made_from,
        is_uncertain=is_uncertain,
        node=one.node,
        named_by=one.named_by,
    )
