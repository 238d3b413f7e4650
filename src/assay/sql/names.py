"""The rules by which a warehouse finds what a name means.

They are the same whatever a value is: a traced column to the resolver, and typed SQL to the translator.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlglot import exp

from assay.core.suggest import did_you_mean
from assay.sql.constructs import Clause
from assay.sql.dialect import Syntax
from assay.sql.problems import Code, SqlError, UnsupportedSql
from assay.sql.tables import TableName


@dataclass(frozen=True, slots=True)
class FromItem:
    name: str | None
    table: TableName | None  # if the name is a table's own, and so may follow its schema


@dataclass(eq=False, slots=True)
class SelectItem:
    name: str
    node: exp.Expr | None = None  # None for one of a star's columns
    place: int = 0
    is_repeated: bool = False  # a later item has the same alias

    @property
    def is_renaming(self) -> bool:
        return not (isinstance(self.node, exp.Column) and self.node.name.lower() == self.name.lower())


_Source = TypeVar("_Source", bound=FromItem)
_Item = TypeVar("_Item", bound=SelectItem)
_Value = TypeVar("_Value")
_Self = TypeVar("_Self", bound="Names[Any, Any, Any]")


def no_column(path: Sequence[str], known: Sequence[str]) -> SqlError:
    message = f"The column '{'.'.join(path)}' does not exist.{did_you_mean(path[-1], known)}"
    return SqlError(message, code=Code.UNKNOWN_COLUMN, name=path[-1])


def refuse_built_in(name: str, syntax: Syntax, *, is_bare: bool) -> None:
    """For a name that no table lists. `is_bare` means that it has no prefix and no quotes."""
    if is_bare and name.lower() in syntax.bare_keywords:
        raise UnsupportedSql(f"{name.upper()} is not supported.", code=Code.UNKNOWN_FUNCTION, name=name)
    if syntax.is_system_column(name):
        message = f"The system column '{name}' is not supported: only {syntax.name} knows its values."
        raise UnsupportedSql(message, code=Code.UNKNOWN_FUNCTION, name=name)


class Names(ABC, Generic[_Source, _Item, _Value]):
    """What one SELECT can see."""

    outer: Any  # the same for the query around it, or None
    sources: list[_Source]
    items: dict[str, _Item]  # the select list's aliases, by their keys
    part: Clause  # the clause that is being read
    place: int  # which item, if that is the select list
    clause: Clause  # the same as `part`, or the call in it that limits what is allowed

    @property
    @abstractmethod
    def syntax(self) -> Syntax: ...

    @abstractmethod
    def columns(self, name: str, source: _Source | None = None) -> Sequence[_Value]:
        """Those so called, of one source or of all."""

    @abstractmethod
    def column_names(self, source: _Source | None = None) -> Sequence[str]: ...

    @abstractmethod
    def unlisted(self, name: str, source: _Source) -> _Value | None:
        """A column that the source may have, because not all of its columns are known."""

    @abstractmethod
    def aliased(self, item: _Item) -> _Value: ...

    @abstractmethod
    def whole(self, source: _Source) -> _Value | None:
        """What the source's name means when it stands alone."""

    def element(self, source: _Source) -> _Value | None:
        """The value of a source whose rows are single values."""
        return None

    def is_ungrouped(self, value: _Value) -> bool:
        """Whether it is read outside any aggregate, and is no key of GROUP BY."""
        return False

    def chain(self: _Self) -> Iterator[_Self]:
        scope: _Self | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def named(self, names: Sequence[str]) -> _Source | None:
        """The item of FROM that the prefix of a column means."""
        key, found = self.syntax.name_key, []
        for source in self.sources:
            if source.name is None:
                continue
            any_case = source.table is not None and not self.syntax.is_complete
            is_so_called = key(source.name) == key(names[-1]) or (
                any_case and source.name.lower() == names[-1].lower()
            )
            if is_so_called and (len(names) == 1 or (source.table and source.table.answers_to(names))):
                found.append(source)
        if len(found) > 1:
            message = f"The table name '{names[-1]}' is ambiguous."
            raise SqlError(message, code=Code.AMBIGUOUS_NAME, name=names[-1])
        return found[0] if found else None

    def alias(self, name: str) -> _Item | None:
        """The item of the select list that has the name, if the clause being read can see it."""
        item = self.items.get(self.syntax.name_key(name))
        if item is None or (self.part is Clause.SELECT and item.place >= self.place):
            return None
        in_condition = self.syntax.aliases_in_conditions and self.clause in (Clause.HAVING, Clause.QUALIFY)
        return item if in_condition or self.part in self.syntax.alias_clauses else None

    def start_of(self, path: Sequence[str]) -> tuple[_Value, int] | None:
        """What a path starts with in this one SELECT, and how many of its names that takes."""
        syntax, first = self.syntax, path[0]
        may_be_column = len(path) == 1 or syntax.has_structs
        item = self.alias(first) if may_be_column else None
        in_front = self.part in syntax.aliases_before_columns and self.part is not Clause.GROUP_BY
        if self.clause is Clause.AGGREGATE and not syntax.has_value_tables:
            in_front = False
        elif self.clause is Clause.ORDER_BY and len(path) == 1 and not (in_front or syntax.is_complete):
            self._refuse_two_meanings(self.items.get(syntax.name_key(first)))
        if item and in_front and (len(path) == 1 or not self.named([first])):
            return self.aliased(item), 1
        if found := self._qualified(path, may_be_column):
            return found
        if not may_be_column:
            return None
        source = self.named([first])
        if source and syntax.has_value_tables and (row := self.whole(source)) is not None:
            return row, 1
        if item and self._hides_columns(item):
            return self.aliased(item), 1
        if (column := self._only_column(first, None)) is not None:
            return column, 1
        if item:
            return self.aliased(item), 1
        return (row, 1) if source and (row := self.whole(source)) is not None else None

    def _qualified(self, path: Sequence[str], may_be_column: bool) -> tuple[_Value, int] | None:
        syntax = self.syntax
        for length in range(len(path) - 1, 0, -1):
            may_go_on = syntax.has_structs or syntax.has_array_paths
            if (may_go_on or length == len(path) - 1) and (source := self.named(path[:length])):
                if (element := self.element(source)) is not None:
                    return element, length
                column = self._only_column(path[length], source)
                if column is not None or (column := self.unlisted(path[length], source)) is not None:
                    return column, length + 1
                if syntax.has_value_tables or not (may_be_column and self.columns(path[0])):
                    refuse_built_in(path[length], syntax, is_bare=False)
                    raise no_column(path[: length + 1], self.column_names(source))
        return None

    def _only_column(self, name: str, source: _Source | None) -> _Value | None:
        found = self.columns(name, source)
        if len(found) > 1:
            message = f"The column name '{name}' is ambiguous. Put its table's name before it."
            raise SqlError(message, code=Code.AMBIGUOUS_NAME, name=name)
        return found[0] if found else None

    def _refuse_two_meanings(self, item: _Item | None) -> None:
        if item and item.is_renaming and self.columns(item.name):
            raise UnsupportedSql(
                f"'{item.name}' in {self.part.value} as both a column and an alias is not supported."
            )

    def _hides_columns(self, item: _Item) -> bool:
        """Whether a name means the select list's item, though a column has it too."""
        if self.part not in self.syntax.alias_clauses:
            self._refuse_two_meanings(item)
            return False
        columns = self.columns(item.name)
        if len(columns) != 1:
            return self.part in (Clause.HAVING, Clause.ORDER_BY)
        return self.part is Clause.HAVING and self.is_ungrouped(columns[0])
