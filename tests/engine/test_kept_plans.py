"""A plan that is kept gives what DuckDB gives on real tables, whatever ran before it."""

import time
from collections import Counter
from random import Random

import duckdb
import pytest

from assay.engine.base import Limits, RowsTable
from assay.engine.translated import TranslatingEngine
from assay.sql.problems import LimitExceeded, MissingTable, SqlError
from assay.sql.tables import TableName
from assay.sql.types import Column, Kind
from assay.warehouses import warehouse_for
from assay.warehouses.duckdb.engine import NativeEngine

TEXTS = [None, "", "a", "b", "null", "it's", '"]]', "\\", "é\n", "$rows0"]
PORTABLE = [
    "select t.n, u.s from db.main.t join db.main.u on t.n = u.n",
    'select x.s, sum(y.n) from "db"."main"."t" x left join "db"."main"."u" as y using (s) group by 1',
    "with t as (select n + 1 as n from db.main.t) select n from t union all select n from db.main.t",
    "with unread as (select * from db.main.u) select s, rank() over (order by n) from db.main.t",
    "select n from db.main.t where n not in (select n from db.main.u)",
    "select n, (select count(*) from db.main.u where u.n < t.n) as fewer from db.main.t",
    "select n from db.main.t where n is not null order by n limit 2",
    "with c as materialized (select n from db.main.t) select a.n from c a full join c b on a.n = b.n",
    "with recursive r(n) as (select n from db.main.t union select n + 1 from r where n < 6) select n from r",
    "select 'é db.main.t' as own, s from db.main.t /* db.main.u */ source",
]
NATIVE = [
    "select (select max(n) from db.main.t)",
    "select db.main.t.n, main.u.s from db.main.t, main.u",
    "select t from db.main.t",
    "select count(*) from db.main.u, query_table('t')",
    "select n from db.main.t where exists (from information_schema.tables where table_name = 'u')",
    "from (pivot db.main.t on n in (1, 2) using count(*))",
]


@pytest.fixture(scope="module")
def engines():
    return {
        "duckdb": NativeEngine(Limits(), ("db", "main"), {}),
        "postgres": TranslatingEngine(warehouse_for("postgres").dialect, Limits()),
    }


@pytest.fixture(scope="module")
def real():
    return duckdb.connect(config={"threads": 1}).execute("attach ':memory:' as db; use db")


def table(engine, name, rows):
    type_of = engine.dialect.type_of
    columns = (Column("n", type_of(Kind.INTEGER, 32)), Column("s", type_of(Kind.TEXT)))
    return RowsTable(TableName("db", "main", name), columns, rows)


@pytest.mark.parametrize(
    ("adapter", "sql"),
    [("postgres", sql) for sql in PORTABLE] + [("duckdb", sql) for sql in PORTABLE + NATIVE],
)
def test_each_run_sees_its_own_rows(engines, real, adapter, sql):
    engine, random = engines[adapter], Random(sql)
    for _ in range(8):
        tables = []
        for name in "tu":
            rows = [
                (random.choice([None, 1, 2, 3]), random.choice(TEXTS)) for _ in range(random.randrange(5))
            ]
            tables.append(table(engine, name, rows))
            real.execute(f"create or replace table {name} (n integer, s varchar)")
            if rows:
                real.executemany(f"insert into {name} values (?, ?)", rows)
        result = engine.run(sql, tables)
        assert Counter(map(repr, result.rows)) == Counter(map(repr, real.execute(sql).fetchall()))
        if adapter == "duckdb":
            assert [column.name for column in result.columns] == [each[0] for each in real.description]


def test_more_queries_than_plans_are_kept(engines):
    engine = engines["duckdb"]
    tables = [table(engine, "t", [(1, "a")])]
    for added in [*range(70), *reversed(range(70))]:
        assert engine.run(f"select n + {added} from db.main.t", tables).rows == [(1 + added,)]


def test_a_table_of_an_earlier_run_is_gone(engines):
    engine = engines["duckdb"]
    tables = [table(engine, name, [(1, "a")]) for name in "tu"]
    assert engine.run("select t.n from db.main.t, u", tables).rows == [(1,)]
    with pytest.raises(MissingTable):
        engine.run("select t.n from db.main.t, u", tables[:1])


@pytest.mark.parametrize("adapter", ["duckdb", "postgres"])
def test_a_fault_is_placed_in_the_query_and_spoils_no_later_run(engines, adapter):
    engine, sql = engines[adapter], "select n from db.main.t where cast(s as integer) > 0"
    assert engine.run(sql, [table(engine, "t", [(1, "1")])]).rows == [(1,)]
    with pytest.raises(SqlError) as caught:
        engine.run(sql, [table(engine, "t", [(2, "x")])])
    assert sql.index("cast") <= caught.value.offset <= sql.index("s as")
    assert engine.run(sql, [table(engine, "t", [(3, "1")])]).rows == [(3,)]


def test_earlier_plans_leave_memory_for_the_next_query():
    engine = NativeEngine(Limits(memory_mb=150), ("db", "main"), {})
    tables = [table(engine, "t", [(1, "a")])]
    for count in range(1_000_000, 1_000_020):  # each holds about 12 MB
        rows = f"with c as materialized (select n, range from db.main.t, range({count}))"
        sql = f"{rows} select count(n) from c where range < (select max(range) from c)"
        assert engine.run(sql, tables).rows == [(count - 1,)]


def test_a_kept_plan_is_stopped_in_time_and_the_engine_goes_on():
    engine = NativeEngine(Limits(seconds=0.2), ("db", "main"), {})
    sql = "with recursive r as (select n from db.main.t union all from r where n > 0) select max(n) from r"
    with pytest.raises(LimitExceeded, match="seconds"):
        engine.run(sql, [table(engine, "t", [(1, "a")])])
    assert engine.run(sql, [table(engine, "t", [(0, "a")])]).rows == [(0,)]


def test_the_clock_is_not_kept(engines):
    engine, sql = engines["duckdb"], "select current_localtimestamp() from db.main.t"
    tables = [table(engine, "t", [(1, "a")])]
    first = engine.run(sql, tables).rows
    time.sleep(0.002)
    assert engine.run(sql, tables).rows > first


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("select count(*) from wide", [(2,)]),
        ("select b.e from wide a join wide b on a.a = b.b", [(50,)]),
        ("select count(*) from (select distinct * from wide)", [(2,)]),
        (
            "select connect_by_root d from wide start with b is null connect by b = prior a",
            [(4,), (4,)],
        ),
    ],
)
def test_a_query_has_every_column_that_it_reads(sql, rows):
    engine = TranslatingEngine(warehouse_for("snowflake").dialect, Limits())
    columns = tuple(Column(name, engine.dialect.parse_type("int")) for name in "ABCDE")
    wide = RowsTable(TableName(None, None, "WIDE"), columns, [(1, None, 3, 4, 5), (2, 1, 30, 40, 50)])
    assert engine.run(sql, [wide]).rows == rows
