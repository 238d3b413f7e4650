"""Two queries are told apart by rows that were run, and never by a tie, the clock or rounding."""

from dataclasses import replace
from datetime import date

import pytest
from support.projects import load

from assay.engine.base import Limits, ResultSet
from assay.execution.context import RunContext
from assay.synthesis.apart.awkward import nudged
from assay.synthesis.apart.compare import compare
from assay.synthesis.apart.pair import Pair, pair_of
from assay.synthesis.apart.sides import Side
from assay.synthesis.limit import TimeLimit
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Table
from assay.synthesis.subject import Subject
from assay.warehouses import warehouse_for

ENGINE = warehouse_for("duckdb").local_engine(Limits(), ("db", "main"), {})
TABLES = {
    "events": "id int, n int, kind text",
    "orders": "order_id int, id int, amount double, day date",
}


def compared(old, new, inputs=30, **options):
    tables = []
    for name, listed in TABLES.items():
        columns = (each.split() for each in listed.split(", "))
        fields = tuple(Field(c, ENGINE.dialect.parse_type(t), not_null=c == "order_id") for c, t in columns)
        tables += [Table(name, fields, (("order_id",),) * (name == "orders"))] * (name in old + new)
    space = Space(tables)
    return compare(
        Pair(*(Subject.of_sql(sql, space, ENGINE) for sql in (old, new))), inputs=inputs, **options
    )


def test_a_filter_that_moves_before_a_window_is_shown_by_two_rows():
    found = compared(
        "with firsts as (select id, min(n) as first_n from events group by id) "
        "select e.id, e.n, f.first_n from events e left join firsts f on e.id = f.id where e.n >= 10",
        "select id, n, min(n) over (partition by id) as first_n from events where n >= 10",
    ).difference
    low, high = sorted(found.given.rows("events"), key=lambda row: row["n"])
    assert low.keys() == high.keys() == {"id", "n"}
    assert low["id"] == high["id"] and low["n"] < 10 <= high["n"]
    assert (found.before.rows, found.after.rows) == (
        [(low["id"], high["n"], low["n"])],
        [(low["id"], high["n"], high["n"])],
    )
    assert found.columns == ("first_n",)


def test_an_example_loses_its_idle_columns_even_with_no_time_left():
    class OverOnceFound(TimeLimit):
        def is_over(self):
            return True

    sql = "select id, kind, n + {} as m from events where id is not null"
    found = compared(sql.format(1), sql.format(2), limit=OverOnceFound(60)).difference
    assert {name for row in found.given.rows("events") for name in row} == {"id", "n"}


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ("select id from events where n > 500", "select id from events where n >= 500", 1),
        (
            "select case when kind = '' then null else kind end as k from events",
            "select case when trim(kind) = '' then null else kind end as k from events",
            1,
        ),
        ("select id from events where kind = 'a'", "select id from events where trim(kind) = 'a'", 1),
        ("select id from events where kind = 'a'", "select id from events where lower(kind) = 'a'", 1),
        ("select trim(kind) as k from events", "select kind as k from events", 1),
        ("select id from events", "select distinct id from events", 2),
        ("select count(*) as c from events", "select count(n) as c from events", 1),
        ("select sum(n) as s from events", "select coalesce(sum(n), 0) as s from events", 0),
        (
            "select order_id from orders where day > current_date - 7",
            "select order_id from orders where day > current_date - 30",
            1,
        ),
        ("select uuid() as u, n from events", "select uuid() as u, n + 1 as n from events", 1),
    ],
)
def test_the_example_is_the_smallest(old, new, rows):
    assert compared(old, new).difference.given.size == rows


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("select id, n from events where not n < 5", "select n, id, kind from events where n >= 5"),
        ("select amount * 0.1 * 3 as a from orders", "select amount * 3 / 10 as a from orders"),
        ("select now() as t, id from events", "select current_timestamp as t, id from events"),
        ("select id, random() as r from events", "select id, random() as r from events where true"),
        (
            "select kind from events qualify row_number() over (partition by id order by n) = 1",
            "select kind from events qualify row_number() over (partition by id order by n, kind desc) = 1",
        ),
    ],
)
def test_a_tie_the_clock_or_rounding_is_no_change(old, new):
    found = compared(old, new)
    assert found.difference is None and found.could_compare and found.covered.inputs_with_rows


def test_an_error_on_one_side_is_a_difference():
    found = compared("select try_cast(kind as int) as k from events", "select kind::int as k from events")
    assert isinstance(found.difference.before, ResultSet) and not isinstance(
        found.difference.after, ResultSet
    )


def test_a_select_that_a_union_gains_or_loses_is_compared_only_if_a_row_gets_through_it():
    short = "select id from orders union all select id from events where n > 1"
    rare = f"{short} union all select n from events where md5(kind) = '900150983cd24fb0d6963f7d28e17f72'"
    for pair in ((short, rare), (rare, short)):
        found = compared(*pair)
        assert not found.could_compare and "union" in found.covered.obstacle
    split = compared(f"{short} or n < 0", f"{short} union all select id from events where n < 0")
    assert split.could_compare and not split.difference


def test_a_change_that_no_row_reaches_was_not_compared_unless_a_seed_reaches_it():
    sql = (
        "with rare as (select id, n + {} as n from events "
        "where md5(kind) = '900150983cd24fb0d6963f7d28e17f72') "
        "select id, n from rare union all select id, n from events"
    )
    found = compared(sql.format(1), sql.format(2))
    assert not found.could_compare and "reached" in found.covered.obstacle
    seed = Example({"events": [{"id": 1, "n": 1, "kind": "abc"}]})
    assert compared(sql.format(1), sql.format(2), seeds=[seed]).differing == ("n",)


@pytest.mark.parametrize(
    ("sql", "old", "new"),
    [
        ("select regexp_extract(kind, '/p/(%s)', 1) as x from events", "[0-9]+", "[0-9]{1,6}"),
        ("select regexp_extract(kind, '/p/([0-9]+)%s', 1) as x from events", "", "$"),
        ("select strftime(day, '%s') as x from orders", "%G-%V", "%Y-%V"),
        ("select n%s as x from events", "", "::smallint"),
        ("select %s(amount, 0) as x from orders", "round", "round_even"),
        ("select id, %s() over (order by count(*) desc) as x from orders group by id", "rank", "dense_rank"),
    ],
)
def test_formulas_that_agree_on_plain_rows_are_told_apart(sql, old, new):
    assert compared(sql % old, sql % new, inputs=60).difference


EVENTS, PEOPLE = "{{ source('raw', 'events') }}", "{{ source('raw', 'people') }}"


@pytest.fixture
def side(parsed_playground):
    folder = parsed_playground("duckdb")
    parsed = load(folder, manifest=folder / "target" / "manifest.json")

    def make(sql, parent="select 1 as id", through=()):
        texts, nodes = {"subject": sql, "parent": parent}, dict(parsed.nodes)
        for name, text in texts.items():
            parents = tuple(key for key, each in parsed.nodes.items() if each.call in text)
            nodes[f"model.demo.{name}"] = replace(nodes[f"model.demo.{name}"], parents=parents)
        project = replace(parsed.with_texts({f"models/{k}.sql": v for k, v in texts.items()}), nodes=nodes)
        return Side(nodes["model.demo.subject"], RunContext(project), through=through)

    return make


def test_logic_that_moves_upstream_is_compared_as_a_chain(side):
    reader, through = "select parent.id, n from {{ ref('parent') }}", {"model.demo.parent"}
    old = side(f"{reader} where n > 5", f"select id, n from {EVENTS}", through)
    moved, other = (
        side(reader, f"with e as (select * from {EVENTS}) select id, n from e where n {op} 5", through)
        for op in (">", ">=")
    )
    found = compare(pair_of(old, moved), inputs=20)
    assert found.difference is None and found.could_compare
    given = compare(pair_of(old, other)).difference.given
    assert [(table, column.lower(), n) for table, _, column, n in given.cells()] == [
        ("source('raw', 'events')", "n", 5)
    ]


def test_both_sides_share_a_renamed_input_and_the_columns_that_either_reads(side):
    old, renamed = side(f"select id from {EVENTS}"), {"source.demo.raw.people": "source.demo.raw.events"}
    found = compare(pair_of(old, side(f"select id from {PEOPLE}"), renamed), inputs=10)
    assert found.difference is None and found.could_compare
    found = compare(pair_of(old, side(f"select id from {PEOPLE} where age > 3"), renamed)).difference
    assert list(found.given.tables) == ["source('raw', 'events')"] and not found.after.rows


def test_a_star_gives_each_side_the_columns_of_its_own_parent(side):
    sql = "select * from {{ ref('parent') }}"
    pair = pair_of(side(sql, "select 1 as id, 2 as gone"), side(sql, "select 1 as id, 3 as added"))
    example = pair.space.plain_example()
    names = [[column.name.lower() for column in each.run(example).columns] for each in (pair.old, pair.new)]
    assert names == [["id", "gone"], ["id", "added"]]


def test_an_awkward_value_has_its_columns_type():
    """A second later is the same date, so such a value would pass for another key."""
    space = Space([Table("days", (Field("day", ENGINE.dialect.parse_type("date")),), (("day",),))])
    example = Example({"days": [{"day": date(2024, 1, 10)}, {"day": date(2024, 1, 11)}]})
    others = list(nudged([example], [("days", "day")], [], space))
    assert {type(value) for each in others for *_, value in each.cells()} == {date}
