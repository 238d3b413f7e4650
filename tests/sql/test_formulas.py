"""DuckDB is the oracle: queries with one formula give the same rows, and unread columns have no say."""

import itertools
import random

import duckdb
import pytest

from assay.sql.formulas import Formulas
from assay.sql.query import Resolved
from assay.sql.tables import KnownColumn, Schema, TableName
from assay.warehouses import warehouse_for

TABLES = [TableName(None, None, name) for name in "tu"]
# The queries of a group are one query, written in different ways. Each gives a column v.
GROUPS = [
    [
        "select a + b as v from t",
        "SELECT (x.A + (x.b)) AS v /* sum */ FROM t AS x",
        "with one as (select * from t), two as (select a as p, b from one) select p + b as v from two",
        "select p + q as v from (select a, b from t) as s (p, q)",
    ],
    ["select a - b as v from t"],
    ["select a + b as v from u"],
    ["select a + b as v from t where c > 1 and a = b", "select a + b as v from t where b = a and (c > 1)"],
    ["select distinct a + b as v from t"],
    [
        "select x.c as v from t x join t y on x.a = y.b",
        "select p.c as v from t p inner join t q on q.b = p.a",
    ],
    ["select y.c as v from t x join t y on x.a = y.b"],
    ["select x.c as v from t x join t y on x.b = y.a"],
    ["select x.c as v from t x left join t y on x.a = y.b"],
    ["select t.c as v from t join u using (a)", "select t.c as v from t join u on t.a = u.a"],
    [f"select a as k, sum(b) as v from t group by {key}" for key in ("1", "a", "k", "all")],
    ["select sum(b) as v from t group by c"],
    ["select sum(b) as v from t"],
    ["select sum(b) over w as v from t window w as (partition by a)"],
    ["select sum(b) over w as v from t window w as (partition by c)"],
    ["select a as v from t union all select b from u"],
    ["select a as v from t union all select c from u"],
    ["select a as v from t union select b from u"],
    ["select a as v from t except select b from u"],
    ["select a as v from t union all select b from u order by 1 limit 3"],
    ["select a as v from t order by b, a limit 2"],
    ["select a as v from t order by b desc, a limit 2"],
    ["select (select max(b) from u where u.a = t.a) as v from t"],
    ["select (select max(b) from u where u.c = t.a) as v from t"],
    ["select (select max(b) from t y where y.a < x.a) as v from t x"],
    ["select (select max(b) from t y where x.a < y.a) as v from t x"],
    ["select a as v from t where exists (select 1 from u where u.b = t.c)"],
    ["select v from t, unnest([a, b]) as n (v)"],
    ["select v from t, unnest([a, c]) as n (v)"],
    ["select unnest([a, b]) as v from t"],
    ["select s.x as v from (select {'x': a, 'y': b} as s from t)"],
    ["select s.y as v from (select {'x': a, 'y': b} as s from t)"],
    ["select v from t unpivot (v for k in (a, b))"],
    ["select v from t unpivot (v for k in (a, c))"],
    ["select v from (select a, b, c + 1 as v from t) pivot (sum(a) for b in (1, 2))"],
    ["select v from (select a, b, c + 2 as v from t) pivot (sum(a) for b in (1, 2))"],
    ["select 'a' as v from t"],
    ["select 'A' as v from t"],
    ["with recursive r as (select a v, b w from t union select w, v from r) select v from r"],
]


def formulas_of(sql, is_open):
    schema = Schema() if is_open else Schema(tuple(KnownColumn(name, None) for name in "abc"), is_open=False)
    query = Resolved(sql, warehouse_for("duckdb").syntax, tuple((table, schema) for table in TABLES))
    formulas = Formulas(query, {})
    return formulas.column("v"), formulas.rows()


def rows_of(database, sql):
    return sorted(database.execute(f"select v from ({sql})").fetchall(), key=str)


@pytest.fixture(scope="module")
def database():
    numbers = random.Random(1)
    with duckdb.connect() as database:
        for table in "tu":
            rows = ", ".join(str(tuple(numbers.randrange(6) for _ in "abc")) for _ in range(12))
            database.execute(f"create table {table} as from (values {rows}) as r (a, b, c)")
        yield database


@pytest.mark.parametrize("is_open", [False, True])
def test_a_digest_is_the_same_only_within_a_group(database, is_open):
    digests = [{tuple(f.digest for f in formulas_of(sql, is_open)) for sql in group} for group in GROUPS]
    assert [group for group, found in zip(GROUPS, digests, strict=True) if len(found) > 1] == []
    assert [group for group, found in zip(GROUPS, digests, strict=True) if digests.count(found) > 1] == []
    for first, *others in GROUPS:
        assert all(rows_of(database, other) == rows_of(database, first) for other in others)


@pytest.mark.parametrize("is_open", [False, True])
def test_a_column_that_is_not_read_has_no_say(database, is_open):
    for sql, *_ in GROUPS:
        read = {(r.table.identifier, r.column) for f in formulas_of(sql, is_open) for r in f.reads if r.table}
        expected = rows_of(database, sql)
        database.execute("begin")
        for table, column in itertools.product("tu", "abc"):
            if read.isdisjoint({(table, column), (table, "*")}):
                database.execute(f"update {table} set {column} = 7 + rowid")
        given = rows_of(database, sql)
        database.execute("rollback")
        assert given == expected, sql


@pytest.mark.parametrize(
    ("call", "adds_rows"),
    [("jsonb_array_elements(a)", True), ("generate_series(1, a)", True), ("regexp_substr(a, 'x')", False)],
)
def test_only_a_set_returning_function_changes_the_rows(call, adds_rows):
    syntax = warehouse_for("postgres").syntax
    one, other = (Formulas(Resolved(f"select {item} from t", syntax), {}).rows() for item in (call, "a"))
    assert (one.digest != other.digest) == adds_rows
