"""Tells pairs of LeetCode queries apart with the search behind `assay diff`, and confirms each example."""

import argparse
import csv
import logging
import random
import statistics
import sys
import time
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

import duckdb
import sqlglot
from query_pair_problems import Problem, read_problem
from sqlglot import exp
from timing import at_least, at_most

from assay.engine.base import Limits, ResultSet
from assay.synthesis.apart.compare import compare
from assay.synthesis.apart.pair import Pair
from assay.synthesis.space.example import Example
from assay.synthesis.subject import Subject
from assay.warehouses import warehouse_for

TOLD_APART, CANNOT_RUN, UNCONFIRMED = "told apart", "cannot run on DuckDB", "example not confirmed"


@dataclass(frozen=True)
class Outcome:
    status: str
    seconds: float | None = None
    example: Example | str | None = None  # or why there is none


def pairs_in(folder: Path) -> list[tuple[str, str, str, str]]:
    """Each has its problem, its number, the problem's solution and a user's query."""
    found = []
    for path in sorted((folder / "verieql_queries").glob("*.csv")):
        solution = rows_of(folder / "groundtruths" / path.name)[0]["mysql_groundtruth"]
        found += [(path.stem, row["qid"], solution, row["mysql_query"]) for row in rows_of(path)]
    return found


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@cache
def translated(sql: str) -> str:
    """MySQL ignores the case of text, and the users' queries are all in capitals, so text is lowered."""
    tree = sqlglot.parse_one(sql, read="mysql")
    for literal in tree.find_all(exp.Literal):
        if literal.is_string and literal.arg_key != "format":
            literal.set("this", literal.name.lower())
    for select in tree.find_all(exp.Select):
        prefer_selected(select)
        group_loosely(select)
    return tree.sql("duckdb")


def prefer_selected(select: exp.Select) -> None:
    """In MySQL, a bare name in GROUP BY or ORDER BY means the selected column, if two tables have it."""
    tables = {item.name.lower(): item.table for item in select.expressions if isinstance(item, exp.Column)}
    for clause in filter(None, map(select.args.get, ("group", "order"))):
        for column in clause.find_all(exp.Column):
            if not column.table and column.parent_select is select and tables.get(column.name.lower()):
                column.set("table", exp.to_identifier(tables[column.name.lower()]))


def group_loosely(select: exp.Select) -> None:
    """MySQL gives any value for a column that is not grouped. The search takes a choice for a tie."""

    def own(parts, kind):
        def ends(node):
            is_aggregate = isinstance(node, exp.AggFunc) and not isinstance(node.parent, exp.Window)
            return is_aggregate or isinstance(node, exp.Query)

        return [node for part in parts if part for node in part.walk(prune=ends) if isinstance(node, kind)]

    items, group = select.expressions, select.args.get("group")
    if select.is_star or not (
        group or any(not isinstance(a.parent, exp.Window) for a in own(items, exp.AggFunc))
    ):
        return
    keys = [items[int(key.name) - 1] if key.is_int else key for key in group.expressions] if group else []
    named = {key.name.lower() for key in keys if isinstance(key, exp.Column) and not key.table}
    keys += [item for item in items if item.alias.lower() in named]
    kept = {(column.table.lower(), column.name.lower()) for column in own(keys, exp.Column)}
    aliases = {item.alias.lower() for item in items}
    later = own([select.args.get("having"), select.args.get("order")], exp.Column)
    for column in (*own(items, exp.Column), *(c for c in later if c.table or c.name.lower() not in aliases)):
        table, name = column.table.lower(), column.name.lower()
        if not any(name == other and (table == of or not (table and of)) for of, other in kept):
            value = exp.AnyValue(this=column.copy())
            column.replace(exp.alias_(value, column.name) if column.parent is select else value)


def by_position(sql: str, width: int) -> str:
    """LeetCode's judge does not look at the names of columns."""
    return f"select * from ({sql}) as result({', '.join(f'c{at}' for at in range(width))})"


def outcome_of(folder: Path, name: str, engine, plain, queries: list[str]) -> Outcome:
    try:
        problem = read_problem(folder, name)
        sqls = [translated(each) for each in queries]
        load(plain, problem, Example())
        widths = [len(plain.sql(sql).columns) for sql in sqls]
    except (FileNotFoundError, sqlglot.errors.SqlglotError, duckdb.Error) as error:
        return Outcome(CANNOT_RUN, example=str(error).partition("\n")[0])
    start, space = time.process_time(), problem.space(engine)
    found = compare(
        Pair(*(Subject.of_sql(by_position(*each), space, engine) for each in zip(sqls, widths, strict=True)))
    )
    seconds, difference = time.process_time() - start, found.difference
    if difference is None:
        return Outcome("no difference found" if found.could_compare else "could not compare", seconds)
    given = difference.given
    if not (isinstance(difference.before, ResultSet) and isinstance(difference.after, ResultSet)):
        return Outcome("one side fails, which MySQL might not", seconds, given)
    return Outcome(TOLD_APART if is_confirmed(plain, problem, given, sqls) else UNCONFIRMED, seconds, given)


def load(plain, problem: Problem, example: Example, step: int = 1) -> None:
    for table, columns in problem.columns.items():
        listed = ", ".join(f'"{name}" {type_}' for name, type_ in columns.items())
        plain.execute(f'create or replace table "{table}" ({listed})')
        for row in example.rows(table)[::step]:
            marks = ", ".join("?" * len(columns))
            plain.execute(f'insert into "{table}" values ({marks})', [row.get(name) for name in columns])


def is_confirmed(plain, problem: Problem, example: Example, sqls: list[str]) -> bool:
    """With no code of assay's: the constraints hold, and the results differ with the rows in either order."""
    results = []
    for step in (1, -1):
        load(plain, problem, example, step)
        if any(plain.execute(sql).fetchall() for sql in problem.violations):
            return False
        try:
            results.append(
                [Counter(tuple(map(loosely, row)) for row in plain.execute(sql).fetchall()) for sql in sqls]
            )
        except duckdb.Error:
            return False
    return all(one != other for one, other in results)


def loosely(value: object) -> str | None:
    """Neither a type nor the last digits of a number make a difference."""
    if isinstance(value, int | float | Decimal):
        return f"{float(value) + 0.0:.8g}"
    if isinstance(value, datetime | date):
        return str(value).removesuffix(" 00:00:00")
    return None if value is None else str(value).lower()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="benchmarks/leetcode in a checkout of polygon-sql/polygon")
    parser.add_argument("--sample", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", action="store_true", help="print each pair's outcome and example")
    options = parser.parse_args()
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    pairs, outcomes = pairs_in(options.folder), []
    engine = warehouse_for("duckdb").local_engine(Limits(seconds=10), ("memory", "main"), {})
    plain = duckdb.connect(config={"threads": 1, "enable_external_access": False})
    for name, number, *queries in random.Random(options.seed).sample(pairs, options.sample):
        outcomes.append(each := outcome_of(options.folder, name, engine, plain, queries))
        if options.list:
            print(
                f"{name}/{number}\t{each.status}\t{each.seconds or 0:.2f}\t{each.example or ''}", flush=True
            )
    counts = Counter(each.status for each in outcomes)
    print(f"{len(outcomes):,} of {len(pairs):,} pairs")
    for status, count in counts.most_common():
        print(f"  {count:5}  {status}")
    apart = [each for each in outcomes if each.status == TOLD_APART]
    if apart:
        rows = statistics.median(each.example.size for each in apart)
        print(
            f"Told apart: a median of {statistics.median(e.seconds for e in apart):.2f} s and {rows:g} rows"
        )
    median = statistics.median(each.seconds for each in outcomes if each.seconds is not None)
    met = [
        at_least("told apart, %", 100 * len(apart) / len(outcomes), 20),
        at_most("median CPU seconds of a pair that runs", median, 1),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
