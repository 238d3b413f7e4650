"""The engine says whether the rows built for a query reach its branches and expose its mutants."""

from functools import cache
from random import Random

import pytest

from assay.adequacy.branches import branches_of
from assay.adequacy.operators import edits_of
from assay.adequacy.probes import Prober
from assay.engine.base import Limits
from assay.engine.translated import TranslatingEngine
from assay.sql.problems import QueryProblem
from assay.synthesis.build.aim import AimKind
from assay.synthesis.build.aims import aims_of, build
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Table
from assay.synthesis.subject import Subject
from assay.warehouses import warehouse_for
from assay.warehouses.duckdb.engine import NativeEngine

ENGINES = {"duckdb": NativeEngine(Limits(), ("db", "main"), {})} | {
    name: TranslatingEngine(warehouse_for(name).dialect, Limits())
    for name in ("postgres", "bigquery", "snowflake")
}
TABLES = {
    "customers": "id int, name text, tier text, boss_id int",
    "orders": "id int, customer_id int, status text, amount int, day date",
    "events": "user_id int, n int, kind text, doc json",
}
SPELT = {"bigquery": {"int": "int64", "text": "string"}, "snowflake": {"json": "variant"}}
SPELT["postgres"] = {"json": "jsonb"}


@cache
def subject_of(sql, dialect="duckdb"):
    engine, tables = ENGINES[dialect], []
    for name, listed in TABLES.items():
        columns = [each.split() for each in listed.split(", ")]
        fields = tuple(
            Field(
                engine.dialect.stored_name(column, False),
                engine.dialect.parse_type(SPELT.get(dialect, {}).get(type_, type_)),
                not_null=column == "id",
            )
            for column, type_ in columns
        )
        keys = ((fields[0].name,),) if columns[0][0] == "id" else ()
        tables.append(Table(engine.dialect.stored_name(name, False), fields, keys))
    return Subject.of_sql(sql, Space(tables), engine)


@cache
def examples_of(subject):
    built = (build(aim, Random(0)) for aim in aims_of(subject))
    return list(filter(subject.space.allows, dict.fromkeys(built)))


def result(subject, sql, example):
    try:
        return sorted(map(repr, subject.engine.run(sql, subject.job(example).tables).rows))
    except QueryProblem:
        return None


def tells_apart(subject, other, examples):
    given = ((result(subject, subject.sql, example), example) for example in examples)
    return any(rows is not None and rows != result(subject, other, example) for rows, example in given)


QUERIES = {
    "chain of stars": """
        with a as (select * exclude (day) from orders where status = 'paid' and amount > 10),
        b as (select * replace (amount * 2 as amount) from a)
        select id, amount + customer_id as total, case when total >= 100 then 'big' else 'small' end as size
        from b""",
    "joins": """
        select c.name, coalesce(o.amount, 0) as amount, e.n
        from customers c left join orders o on o.customer_id = c.id and o.status = 'paid'
        join events e on e.user_id = c.id""",
    "full join with using": """
        with a as (select customer_id as user_id, amount from orders)
        select user_id, amount, n from a full join events using (user_id)""",
    "self join": "select a.name, b.name as boss from customers a join customers b on a.boss_id = b.id",
    "anti join": """
        select c.name from customers c left join orders o on o.customer_id = c.id where o.id is null""",
    "one table under two filters": """
        with seen as (select user_id, n from events where kind = 'seen'),
        bought as (select user_id, n from events where kind = 'bought')
        select seen.n, bought.n as m from seen join bought on seen.user_id = bought.user_id""",
    "groups": """
        select c.tier, sum(o.amount) as total, min(o.day) as first_day, count(distinct o.status) as states
        from customers c join orders o on o.customer_id = c.id group by 1 having count(*) > 1""",
    "latest by a later filter": """
        with ranked as (
            select *, row_number() over (partition by customer_id, status order by day desc, id) as rn
            from orders)
        select id, amount from ranked where rn = 1""",
    "lag": """
        select id, amount - lag(amount) over (partition by customer_id order by day) as rise
        from orders qualify rise > 5""",
    "distinct on": """
        select distinct on (customer_id) customer_id, amount from orders order by customer_id, day desc""",
    "unions": """
        with ids as (select customer_id as id from orders where amount < 5
            union all select user_id from events)
        select c.name from ids join customers c on c.id = ids.id""",
    "distinct": "select distinct status, amount from orders",
    "subqueries": """
        select name from customers c
        where not exists (select * from orders o where o.customer_id = c.id)
        and id in (select user_id from events where kind = 'login')""",
    "since the last run": "select id from orders where amount > (select max(n) from events)",
    "two arms in one group": """
        with sessions as (select user_id, 1 as nth from events union all select id, 2 from orders)
        select user_id, min(nth), max(nth) from sessions group by 1 having count(distinct nth) > 1""",
    "a value that is only compared": """
        with sized as (select id, amount, case when status = 'paid' then customer_id + 3 else 7 end as size
            from orders)
        select id, amount > size * 10 as is_dear from sized""",
    "a first day that only a left join reads": """
        with firsts as (select customer_id, min(day) as first_day from orders group by 1)
        select f.customer_id, o.id from firsts f left join orders o on o.day >= f.first_day""",
    "a fallback in a left join": """
        select o.id, name from orders o left join customers c on coalesce(customer_id, amount) = c.id""",
    "the latest row gives a key": """
        with latest as (
            select user_id, kind from events qualify rank() over (partition by user_id order by n) = 1)
        select l.user_id, c.name from latest l left join customers c on c.tier = l.kind""",
    "values": """
        select o.id, v.label from orders o
        join (values ('paid', 'x'), ('sent', 'y')) as v (status, label) on v.status = o.status""",
    "recursion": """
        with recursive tree as (
            select id, name from customers where boss_id is null
            union all select c.id, c.name from customers c
            join tree on c.boss_id = tree.id and c.id > tree.id)
        select * from tree""",
}
ARRAYS = {
    "postgres": "select n, e ->> 'sku' as sku from events, jsonb_array_elements(doc -> 'items') as e"
    " where e ->> 'kind' = 'gift'",
    "bigquery": "select n, json_value(e, '$.sku') as sku from events,"
    " unnest(json_query_array(doc, '$.items')) as e where json_value(e, '$.kind') = 'gift'",
    "snowflake": "select n, f.value:sku::text as sku from events, lateral flatten(input => doc:items) f"
    " where f.value:kind::text = 'gift'",
}
SPINE = """
    with days as (
        select generate_series((select min(day) from orders), date '2024-03-01',
            interval '1 day')::date as day)
    select days.day, o.id from days join orders o on o.day <= days.day and o.status = 'open'"""
NESTED = """
    with recursive items as (
        select i.value as item from events cross join lateral jsonb_array_elements(doc) as i (value)
        union all
        select c.value from items join lateral jsonb_array_elements(item -> 'item') as c (value) on true)
    select item ->> 'text' as text from items"""
KEYED = """
    with settings as (
        select c.id, max(case when e ->> 'key' = 'size' then e ->> 'value' end) as size,
            max(case when e ->> 'key' = 'hue' then e ->> 'value' end) as hue
        from (select distinct boss_id as id from customers) c join events on user_id = c.id,
            jsonb_array_elements(doc) as e
        group by 1)
    select o.id, s.hue from orders o join settings s on s.size = o.status where s.hue is not null"""
CASES = {name: (sql, "duckdb") for name, sql in QUERIES.items()}
CASES |= {f"array in {name}": (sql, name) for name, sql in ARRAYS.items()}
CASES |= {"spine": (SPINE, "postgres"), "nested items": (NESTED, "postgres")}
CASES |= {"two keys of one list": (KEYED, "postgres")}
ONLY_BRANCHES = (
    "two keys of one list",
    "nested items",
    "recursion",
    "spine",
    "two arms in one group",
    "values",
)


@pytest.mark.parametrize("name", CASES)
def test_every_branch_is_reached_with_few_rows(name):
    subject = subject_of(*CASES[name])
    branches = branches_of(subject.query.outline)
    prober, reached = Prober(subject.query.outline, branches.probes), set()
    for example in examples_of(subject):
        assert all(len(rows) <= 5 for rows in example.tables.values())
        reached.update(*prober.run(subject.engine, subject.job(example).tables, reached))
    assert [each.row for at, each in enumerate(branches.found, 1) if at not in reached] == []


@pytest.mark.parametrize("name", [name for name in CASES if name not in ONLY_BRANCHES])
def test_every_mutant_is_exposed(name):
    subject = subject_of(*CASES[name])
    sql, whole, examples = subject.sql, subject.query.outline, examples_of(subject)
    edits = (edit for _, edit in edits_of(whole) if not edit.is_futile)
    mutants = [f"{sql[: edit.start]}{edit.text}{whole.text(edit.kept)}{sql[edit.end :]}" for edit in edits]
    assert mutants
    assert [each for each in mutants if not tells_apart(subject, each, examples)] == []


def a_step_farther(sql):
    return sql.format(6), sql.format(7)


VERSIONS = {
    "a longer frame": a_step_farther(
        "select max(amount) over (partition by status order by day rows {} preceding) from orders"
    ),
    "a longer frame of ids": a_step_farther(
        "select max(id) over (order by day rows between current row and {} following) from orders"
    ),
    "a longer frame on a spine": a_step_farther(
        "select max(coalesce(amount, 0)) over (order by n rows {} preceding)"
        " from events left join orders on id = n"
    ),
    "a wider range": a_step_farther("select sum(n) over (order by user_id range {} preceding) from events"),
    "a longer lag": a_step_farther("select lag(amount, {}) over (order by day) from orders"),
    "a higher limit": a_step_farther("select amount from orders order by day limit {}"),
    "a filter moves before a window": (
        "with firsts as (select user_id, min(n) as first_n from events group by user_id)"
        " select e.user_id, e.n, f.first_n from events e left join firsts f"
        " on e.user_id = f.user_id where e.n >= 10",
        "select user_id, n, min(n) over (partition by user_id) as first_n from events where n >= 10",
    ),
    "not in meets a null": (
        "select id from customers where id not in (select customer_id from orders)",
        "select id from customers c where not exists (select 1 from orders where customer_id = c.id)",
    ),
    "a join fans out": (
        "select name from customers where id in (select customer_id from orders)",
        "select name from customers c join orders o on o.customer_id = c.id",
    ),
    "a tie": (
        "select day from orders qualify rank() over (partition by customer_id order by day) = 1",
        "select day from orders qualify row_number() over (partition by customer_id order by day) = 1",
    ),
    "a condition moves out of a left join": (
        "select c.id, o.id from customers c left join orders o on o.customer_id = c.id and o.amount > 5",
        "select c.id, o.id from customers c left join orders o on o.customer_id = c.id where o.amount > 5",
    ),
    "a null is counted": ("select count(amount) from orders", "select count(*) from orders"),
}


@pytest.mark.parametrize("name", VERSIONS)
def test_two_versions_are_told_apart(name):
    old, new = map(subject_of, VERSIONS[name])
    assert tells_apart(old, new.sql, [*examples_of(old), *examples_of(new)])


def test_aims_are_named_and_placed_in_the_querys_own_terms():
    sql = "select o.id from orders o left join customers c on c.id = o.customer_id where o.status = 'paid'"
    aims = {aim.words: aim for aim in aims_of(subject_of(sql))}
    assert {"order_without_customer", "two_orders_for_one_customer", "status_is_not_paid"} < aims.keys()
    assert sql[aims["status_is_paid"].start : aims["status_is_paid"].end] == "o.status = 'paid'"


def test_a_cte_that_is_read_twice_shares_its_row():
    subject = subject_of(VERSIONS["a filter moves before a window"][0])
    plain = aims_of(subject)[0]
    assert plain.kind is AimKind.PLAIN
    assert (example := build(plain, Random(0))).size == 1
    assert None not in subject.run(example).rows[0]


@pytest.mark.parametrize(
    "sql",
    [
        "select from where",
        "select nothing from nowhere n join orders o on n.x = o.id",
        "select columns('a.*'), (select 1) from orders o, read_csv('x') positional join events",
        "pivot orders on status using sum(amount)",
        "select * from orders pivot (sum(amount) for status in ('paid', 'sent')) where paid > 1",
        "select * from orders unpivot (v for k in (id, amount)) where v > 1",
        "select id from orders except select id from customers intersect select n from events",
        "select * from orders union all by name select * from customers",
        "select id from (orders o join events e on o.id = e.n) natural join customers group by all",
    ],
)
def test_what_cannot_be_followed_raises_nothing(sql):
    subject = subject_of(sql)
    assert all(example.size <= 10 for example in examples_of(subject))
