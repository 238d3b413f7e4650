"""A LeetCode problem's tables and constraints, twice: as rules for the search, and as SQL that checks them.

The reading is strict. A column that a constraint names is never NULL, unless it is marked `+null`, its
list has `null`, or it is only said to differ from another column.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import product
from operator import eq, ge, gt, le, lt, ne
from pathlib import Path

from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Link, Table

TYPES = {"int": "integer", "numeric": "decimal(18, 4)", "date": "date", "bool": "integer", "0": "integer"}
OPERATORS = {"<=": le, ">=": ge, "!=": ne, "<": lt, ">": gt, "=": eq}
COLUMN = r"(\w+)\.(\w+)"
COMPARISON = re.compile(rf"{COLUMN}({'|'.join(OPERATORS)})(.+)")


def constant(text: str):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    return int(text) if text.isdigit() else None if text.strip("'") == "null" else text.strip("'")


def literal(value) -> str:
    return str(value) if isinstance(value, int) else f"'{value}'"


class ConstrainedSpace(Space):
    """With the constraints that no data test of dbt's states, each a check and perhaps a repair."""

    def __init__(self, tables, conditions: Sequence[Callable], repairs: Sequence[Callable]) -> None:
        super().__init__(tables)
        self._conditions, self._repairs = conditions, repairs

    def allows(self, example: Example) -> bool:
        return super().allows(example) and all(holds(example) for holds in self._conditions)

    def repaired(self, example: Example, first_row: int = 0) -> Example:
        example = super().repaired(example, first_row)
        for repair in self._repairs:
            if (other := repair(example)) is not example:
                example = super().repaired(other, first_row)
        return example


@dataclass
class Problem:
    columns: dict[str, dict[str, str]] = field(default_factory=dict)  # the types, by table
    violations: list[str] = field(default_factory=list)  # queries that must give no row
    limits: dict = field(default_factory=lambda: defaultdict(dict))  # arguments of each `Field`
    keys: dict = field(default_factory=lambda: defaultdict(list))
    links: dict = field(default_factory=lambda: defaultdict(list))
    conditions: list[Callable] = field(default_factory=list)
    repairs: list[Callable] = field(default_factory=list)
    nullable: set = field(default_factory=set)

    def space(self, engine) -> Space:
        def fields(table):
            for name, type_ in self.columns[table].items():
                yield Field(name, engine.dialect.parse_type(type_), **self.limits[table, name])

        tables = (Table(t, tuple(fields(t)), tuple(self.keys[t]), tuple(self.links[t])) for t in self.columns)
        return ConstrainedSpace(tables, self.conditions, self.repairs)

    def add(self, text: str) -> None:
        if found := re.fullmatch(r"unique\((.*)\)", text):
            listed = re.findall(COLUMN, found[1])
            self.unique(listed[0][0], [column for _, column in listed])
        elif found := re.fullmatch(rf"(?:inc|consec)\({COLUMN}\)", text):
            self.consecutive(*found.groups())
        elif found := re.fullmatch(r"one(\w+)->one(\w+)", text):
            self.determines(f"{found[1]}_id", f"{found[2]}_id")
        elif "=>" in text:
            self.implies(*(COMPARISON.fullmatch(part).groups() for part in text.split("=>")))
        elif found := re.fullmatch(rf"{COLUMN}<-{COLUMN}", text):
            self.link(*found.groups())
        elif found := re.fullmatch(rf"{COLUMN}<-\[(.+),(.+)\]", text):
            self.compare(found[1], found[2], ">=", found[3])
            self.compare(found[1], found[2], "<=", found[4])
        elif found := re.fullmatch(rf"{COLUMN}(<-|->)\{{(.+)\}}", text):
            rule = self.among if found[3] == "<-" else self.includes
            rule(found[1], found[2], [constant(each) for each in found[4].split(",")])
        elif found := COMPARISON.fullmatch(text):
            self.compare(*found.groups())
        elif not re.fullmatch(rf"{COLUMN}(\|\w+\+null|\^{COLUMN})", text):  # these allow, and forbid nothing
            raise ValueError(f"The constraint {text} is of no known kind.")

    def forbid(self, table: str, condition: str) -> None:
        self.violations.append(f'select 1 from "{table}" where {condition}')

    def not_null(self, table: str, column: str) -> None:
        if (table, column) not in self.nullable:
            self.limits[table, column]["not_null"] = True
            self.forbid(table, f'"{column}" is null')

    def unique(self, table: str, columns: list[str]) -> None:
        self.keys[table].append(tuple(columns))
        listed = ", ".join(f'"{each}"' for each in columns)
        self.violations.append(f'select 1 from "{table}" group by {listed} having count(*) > 1')
        for column in columns:
            self.not_null(table, column)

    def link(self, table: str, column: str, other: str, to: str) -> None:
        self.links[table].append(Link(column, other, to))
        self.forbid(table, f'"{column}" not in (select "{to}" from "{other}" where "{to}" is not null)')
        self.not_null(table, column)

    def among(self, table: str, column: str, values: list) -> None:
        known = tuple(each for each in values if each is not None)
        self.limits[table, column]["accepted"] = known
        self.forbid(table, f'"{column}" not in ({", ".join(map(literal, known))})')
        if None not in values:
            self.not_null(table, column)

    def includes(self, table: str, column: str, values: list) -> None:
        def lacking(example):
            return [each for each in values if all(row.get(column) != each for row in example.rows(table))]

        def repair(example):
            added = [{column: each} for each in lacking(example)]
            return example.with_rows(table, [*example.rows(table), *added]) if added else example

        self.conditions.append(lambda example: not lacking(example))
        self.repairs.append(repair)
        self.violations += [
            f'select 1 where not exists (from "{table}" where "{column}" = {literal(each)})'
            for each in values
        ]

    def consecutive(self, table: str, column: str) -> None:
        def holds(example):
            return all(row.get(column) == at for at, row in enumerate(example.rows(table), 1))

        def repair(example):
            rows = sorted(example.rows(table), key=lambda row: row.get(column, 0))
            numbered = [{**row, column: at} for at, row in enumerate(rows, 1)]
            return example if holds(example) else example.with_rows(table, numbered)

        self.conditions.append(holds)
        self.repairs.append(repair)
        self.violations.append(
            f'select 1 from "{table}" having max("{column}") - min("{column}") >= count(*)'
        )

    def determines(self, key: str, column: str) -> None:
        (table,) = (name for name, columns in self.columns.items() if key in columns)

        def repair(example):
            first = {row.get(key): row.get(column) for row in reversed(example.rows(table))}
            other = example.with_rows(table, [{**r, column: first[r.get(key)]} for r in example.rows(table)])
            return example if other == example else other

        self.conditions.append(lambda example: repair(example) is example)
        self.repairs.append(repair)
        self.violations.append(
            f'select 1 from "{table}" group by "{key}" having count(distinct "{column}") > 1'
        )
        self.not_null(table, key)
        self.not_null(table, column)

    def compare(self, table: str, column: str, sign: str, other: str) -> None:
        if found := re.fullmatch(COLUMN, other):
            self.implies(None, (table, column, sign, other))
            for each in (column, found[2]) * (sign != "!="):
                self.not_null(table, each)
            return
        if (value := constant(other)) is not None:
            limits = self.limits[table, column]
            limits |= {{"<": "high", ">": "low"}[sign[0]]: value, "refused": (value,) * ("=" not in sign)}
            self.forbid(table, f'not "{column}" {sign} {literal(value)}')
        self.not_null(table, column)

    def implies(self, condition: tuple | None, result: tuple) -> None:
        """For every combination of rows of the tables that the two comparisons name."""
        parts = [each for each in (condition, result) if each]
        tables = sorted({name for t, _, _, other in parts for name in (t, *re.findall(r"(\w+)\.", other))})

        def truth(rows, table, column, sign, other):
            own, found = rows[table].get(column), re.fullmatch(COLUMN, other)
            if not found and constant(other) is None:
                return own is not None
            value = rows[found[1]].get(found[2]) if found else constant(other)
            return None if own is None or value is None else OPERATORS[sign](own, value)

        def holds(example):
            every = (dict(zip(tables, rows, strict=True)) for rows in product(*map(example.rows, tables)))
            if condition is None:
                return all(truth(rows, *result) is not False for rows in every)
            return all(truth(rows, *result) for rows in every if truth(rows, *condition))

        def sql(table, column, sign, other):
            return f"{table}.{column} " + ("is not null" if constant(other) is None else f"{sign} {other}")

        self.conditions.append(holds)
        broken = f"{sql(*condition)} and ({sql(*result)}) is not true" if condition else f"not {sql(*result)}"
        self.violations.append(f"select 1 from {', '.join(tables)} where {broken}")


@cache
def read_problem(folder: Path, name: str) -> Problem:
    problem, path = Problem(), folder / "constraints" / f"{name}.yml"
    text = path.read_text(encoding="utf-8").lower() if path.exists() else ""
    problem.nullable = set(re.findall(rf"{COLUMN}\s*\|", text))
    tables = json.loads((folder / "schemas" / f"{name}.json").read_text(encoding="utf-8").lower())["tables"]
    for table in tables:
        own = problem.columns[table["tablename"]] = {}
        for column in (*table["pkeys"], *table["others"]):
            kind, *values = column["type"].split(",")
            own[column["name"]] = TYPES.get(kind, "varchar")
            if values or kind == "bool":
                problem.among(table["tablename"], column["name"], [*map(constant, values)] or [0, 1])
        if table["pkeys"]:
            problem.unique(table["tablename"], [column["name"] for column in table["pkeys"]])
    for table in tables:
        for key in table["fkeys"]:
            other = tables[int(key["ptable"])]["tablename"]
            problem.columns[table["tablename"]].setdefault(key["fname"], problem.columns[other][key["pname"]])
            problem.link(table["tablename"], key["fname"], other, key["pname"])
    for each in re.split(r";|\w+_(?:dep|val):", text):
        if each.strip():
            problem.add(re.sub(r"\s", "", each))
    return problem
