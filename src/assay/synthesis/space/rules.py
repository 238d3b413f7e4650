"""Turns a table's constraints and data tests into the rules that its rows obey."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

from assay.engine.values import Value
from assay.project.data_tests import DataTest
from assay.project.model import Node
from assay.sql.dialect import Dialect
from assay.sql.types import INSTANTS, NUMBERS, Kind
from assay.synthesis.space.patterns import like_pattern, regex_of
from assay.synthesis.space.tables import Field, Link, Table
from assay.synthesis.space.values import Misfit, as_text, fitted

# The tests of dbt_expectations and dbt_utils, by the names and arguments of their plainest twins.
_SAME_AS = {
    "expect_column_values_to_not_be_null": "not_null",
    "expect_column_values_to_be_unique": "unique",
    "expect_compound_columns_to_be_unique": "unique",
    "unique_combination_of_columns": "unique",
    "expect_column_values_to_be_in_set": "accepted_values",
    "expect_column_distinct_values_to_be_in_set": "accepted_values",
    "expect_column_distinct_values_to_equal_set": "accepted_values",
    "expect_column_values_to_not_be_in_set": "not_accepted_values",
    "expect_column_values_to_be_between": "accepted_range",
    "expect_column_values_to_match_regex": "regex",
    "expect_column_values_to_match_like_pattern": "like",
    "relationships_where": "relationships",
    "check": "expression_is_true",
}
# A project often wraps a test in one of its own, such as `recent_not_null`.
_KNOWN = re.compile(
    r"(?:\w+?_)??(not_null|unique|unique_combination_of_columns|(?:not_)?accepted_values|accepted_range"
    r"|relationships|expression_is_true|not_empty_string)"
)
_COMPARISON = re.compile(r"\s*(\w+)\s*(>=|<=|>|<|<>|!=)\s*(-?[\d.]+)\s*")


class Rule(NamedTuple):
    name: str
    columns: tuple[str, ...]
    arguments: Mapping[str, Any] = {}
    where: str | None = None
    is_firm: bool = True  # a test that only warns lets other rows through


def rules_of(node: Node, tests: Iterable[DataTest]) -> Iterator[Rule]:
    for column in (node.entry.get("columns") or {}).values():
        for constraint in column.get("constraints") or ():
            yield Rule(constraint["type"], (column["name"],), {"whole": constraint.get("expression")})
    for constraint in node.entry.get("constraints") or ():
        yield Rule(
            constraint["type"],
            tuple(constraint.get("columns") or ()),
            {"whole": constraint.get("expression")},
        )
    # Only a merge makes a key tell rows apart. Other strategies replace all the rows that share it.
    is_merged = node.materialized == "incremental" and node.config.get("incremental_strategy") in (
        None,
        "merge",
    )
    if is_merged and (key := node.config.get("unique_key")):
        yield Rule("unique", tuple(key.split(",") if isinstance(key, str) else key))
    for test in tests:
        config, arguments = test.entry.get("config") or {}, test.arguments
        listed = arguments.get("combination_of_columns") or arguments.get("column_list")
        columns = listed if isinstance(listed, list) else list(filter(None, [test.column]))
        where = config.get("where") or arguments.get("row_condition") or arguments.get("from_condition")
        others = [key for key in test.reads if key != test.owner] or [node.unique_id]
        yield Rule(
            test.name, tuple(map(str, columns)), {**arguments, "to": others[0]}, where, test.allows_no_failure
        )


class Ruling:
    """Applies rules to one table. `binds` says whether a condition on its rows can be worked out."""

    def __init__(self, table: Table, dialect: Dialect, binds: Callable[[Table, str], bool]) -> None:
        self.table, self._dialect, self._binds = table, dialect, binds

    def apply(self, rule: Rule, tables: Mapping[str, Table]) -> None:
        """`tables` are the other inputs, by unique id."""
        known = _KNOWN.fullmatch(rule.name) if rule.name not in _SAME_AS else None
        name = _SAME_AS.get(base := known[1] if known else rule.name, base)
        found = [self.table.find(column.strip(' "`')) for column in rule.columns]
        fields, arguments = [field for field in found if field], rule.arguments
        if len(fields) < len(found) or not all(field.is_read for field in fields):
            return
        if not rule.is_firm:
            if name == "accepted_values" and fields:
                self._change(fields[0], usual=_values(_listed(arguments), fields[0]))
        elif name in ("unique", "primary_key") and fields:
            # With a `where`, this rules out some rows that are possible, but lets in none that are not.
            key = tuple(field.name for field in fields)
            self.table = replace(self.table, keys=tuple(dict.fromkeys([*self.table.keys, key])))
            for field in fields if name == "primary_key" else ():
                self._change(field, not_null=True)
        elif name == "relationships" and fields:
            other = tables.get(arguments["to"])
            if other and (to := other.find(str(arguments.get("field")).strip('"`'))) and to.is_read:
                self.table = replace(
                    self.table, links=(*self.table.links, Link(fields[0].name, other.name, to.name))
                )
        elif name == "expression_is_true":
            column = rule.columns[0] if rule.columns else ""
            self._expression(arguments.get("whole") or f"{column} {arguments.get('expression')}", rule.where)
        else:
            for field in fields:
                self._restrict(field, _limits(name, arguments, field), rule.where)

    def _expression(self, sql: str, where: str | None) -> None:
        simple = _COMPARISON.fullmatch(sql)
        if simple and (field := self.table.find(simple[1])) and field.kind in NUMBERS:
            bound = {
                "min_value" if simple[2][0] == ">" else "max_value": simple[3],
                "inclusive": "=" in simple[2],
            }
            is_range = simple[2] not in ("<>", "!=")
            limits = _range(bound, field) if is_range else {"refused": _values([simple[3]], field)}
            self._restrict(field, limits, where)
        elif not (where and self._check(f"not coalesce({where}, false) or ({sql})")):
            self._check(sql)

    def _restrict(self, field: Field, limits: Mapping[str, Any], where: str | None) -> None:
        """A `where` that cannot be worked out, such as one that picks recent rows, is taken to be true."""
        sql = where and _as_sql(self._dialect.quote(field.name), limits)
        if sql and self._check(f"not coalesce({where}, false) or ({sql})"):
            self._change(field, usual=limits.get("accepted") or field.usual)
            return
        merged = {
            **limits,
            **{key: getattr(field, key) + limits.get(key, ()) for key in ("refused", "patterns")},
        }
        if field.accepted and limits.get("accepted"):
            merged["accepted"] = tuple(v for v in field.accepted if v in limits["accepted"]) or field.accepted
        for key, tighter in (("low", max), ("high", min)):
            if key in limits and getattr(field, key) is not None:
                merged[key] = tighter(getattr(field, key), limits[key])
        self._change(field, **merged)

    def _check(self, sql: str) -> bool:
        if binds := self._binds(self.table, sql):
            self.table = replace(self.table, checks=(*self.table.checks, sql))
        return binds

    def _change(self, field: Field, **changes: Any) -> None:
        fields = (replace(each, **changes) if each.name == field.name else each for each in self.table.fields)
        self.table = replace(self.table, fields=tuple(fields))


def stated_values(rules: Iterable[Rule], column: str) -> list[Any]:
    """The values that tests list for a column, which say what type it has."""
    named = (rule for rule in rules if [each.lower() for each in rule.columns] == [column.lower()])
    return [value for rule in named for value in _listed(rule.arguments) if value is not None]


def _limits(name: str, arguments: Mapping[str, Any], field: Field) -> dict[str, Any]:
    if name == "not_null":
        return {"not_null": True}
    if name in ("accepted_values", "not_accepted_values") and (values := _values(_listed(arguments), field)):
        return {"accepted" if name == "accepted_values" else "refused": values}
    if name == "accepted_range" and field.kind in NUMBERS | INSTANTS:
        return _range(arguments, field)
    if name == "not_empty_string" and field.kind is Kind.TEXT:
        return {"refused": ("",), "patterns": (r"\S",) * bool(arguments.get("trim_whitespace", True))}
    if name == "like":
        return {"patterns": (f"^{like_pattern(str(arguments.get('like_pattern')))}$",)}
    if name == "regex":
        with suppress(re.error, KeyError):
            written = str(arguments.get("regex"))
            pattern = written if arguments.get("is_raw") else written.replace("\\\\", "\\")
            return {"patterns": (regex_of(pattern).pattern,)}
    return {}


def _range(arguments: Mapping[str, Any], field: Field) -> dict[str, Any]:
    bounds = {
        end: _values([arguments.get(key)], field)
        for end, key in (("low", "min_value"), ("high", "max_value"))
    }
    limits: dict[str, Any] = {end: values[0] for end, values in bounds.items() if values}
    is_strict = arguments.get("strictly") or not arguments.get("inclusive", True)
    return {**limits, "refused": tuple(limits.values())} if is_strict else limits


def _listed(arguments: Mapping[str, Any]) -> list[Any]:
    listed = arguments.get("values") or arguments.get("value_set")
    return listed if isinstance(listed, list) else []


def _values(listed: Iterable[Any], field: Field) -> tuple[Value, ...]:
    """Less those that are SQL, and no constant."""
    values = []
    for value in listed:
        if (
            isinstance(value, str)
            and field.kind in INSTANTS
            and (quoted := re.search(r"'(\d{4}-.*?)'", value))
        ):
            value = quoted[1]
        with suppress(Misfit):
            values.append(fitted(value, field.type))
    return tuple(value for value in values if value is not None)


def _as_sql(column: str, limits: Mapping[str, Any]) -> str:
    def literals(*values: Value) -> str:
        texts = ((as_text(value), isinstance(value, (str, date))) for value in values)
        return ", ".join(
            "'" + text.replace("'", "''") + "'" if is_quoted else text for text, is_quoted in texts
        )

    if limits.get("patterns"):
        return ""
    parts = [f"{column} is not null"] * bool(limits.get("not_null"))
    parts += [
        f"{column} {op} {literals(limits[key])}"
        for key, op in (("low", ">="), ("high", "<="))
        if key in limits
    ]
    lists = (("accepted", "in"), ("refused", "not in"))
    return " and ".join(
        parts + [f"{column} {op} ({literals(*limits[key])})" for key, op in lists if limits.get(key)]
    )
