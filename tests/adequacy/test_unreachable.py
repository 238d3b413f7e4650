import json
import random
from itertools import product
from unittest.mock import Mock

import duckdb
import pytest

from assay.adequacy.branches import branches_of
from assay.adequacy.operators import edits_of
from assay.adequacy.unreachable.changes import IdleChanges
from assay.adequacy.unreachable.promises import Promises, _promises
from assay.adequacy.unreachable.proofs import unreachable_branches
from assay.adequacy.unreachable.rows import Setting
from assay.render.sandbox import dead_arms_of
from assay.sql.syntax.parsing import parse
from assay.warehouses import warehouse_for

PROMISED = {
    ("people",): Promises(
        "people", {"id", "mail", "kind"}, set(), {"id", "kind"}, [{"id"}, {"mail"}], {"kind": ["a", "b"]}
    ),
    ("orders",): Promises(
        "orders",
        {"buyer", "seller"},
        not_null={"buyer"},
        relationships={("buyer", "people", "id"), ("seller", "people", "id")},
    ),
}
OWN = "with g as (select k, count(*) as c from t {} group by k) select 1 from {} left join g on {}"
FIRSTS = "(select *, row_number() over (partition by k order by n) as rn from t)"


def left_out(sql, adapter="duckdb"):
    whole = parse(sql, warehouse_for(adapter).syntax).outline
    setting = Setting(lambda path: PROMISED.get(tuple(path), Promises()), lambda literal: True)
    branches = branches_of(whole)
    return {n: branches.found[n - 1].kind for n in sorted(unreachable_branches(whole, branches, setting))}


@pytest.mark.parametrize(
    ("sql", "kinds"),
    [
        (OWN.format("", "t", "t.k = g.k"), ""),  # a NULL key matches nothing
        (OWN.format("", "(select * from t where k > 0) as u", "u.k = g.k"), "left"),
        (OWN.format("where n > 0", "(select * from t where k > 0) as u", "u.k = g.k"), ""),
        (OWN.format("", "(select * from t where n > 0) as u", "u.n = g.k"), ""),
        (OWN.format("", "(select * from t where k > 0) as u", "u.k = g.k and g.c > 1"), ""),
        ("select 1 from orders o left join people p on p.id = o.buyer", "left"),
        ("select 1 from orders o left join people p on p.id = o.seller", ""),
        ("select id, count(*) from people group by 1", "group"),
        ("select mail, count(*) from people group by 1", ""),
        ("select p.id, count(*) from people p join t on t.k = p.id group by 1", ""),
        ("select k, count(*) from (select distinct k from t) group by k", "group"),
        ("select k, count(*) from (select distinct k, n from t) group by k", ""),
        (f"select k, count(*) from {FIRSTS} where rn = 1 group by k", "group"),
        (f"select n, count(*) from {FIRSTS} where rn = 1 group by n", ""),
        (f"select k, count(*) from {FIRSTS} group by k", ""),
        ("select sum(n) from (select n from t qualify row_number() over (order by n) = 1)", "group"),
        ("select sum(c) over (partition by k) from (select k, count(*) as c from t group by k)", "partition"),
        ("select coalesce(cast(id as text), '') from people", "coalesce"),
        ("select coalesce(p.id, 0) from t left join people p on p.id = t.k", ""),
        ("select coalesce(id, 0) from people group by rollup (id)", ""),
        ("select k, coalesce(sum(n), 0) from t where n > 0 group by k", "coalesce"),
        ("select coalesce(a.id, b.id, 0) from people a full join people b on a.id = b.id", "coalesce"),
        ("select coalesce(a.k, b.k, 0) from t a full join t b on a.k = b.k", ""),
        ("select coalesce(sum(id) over (order by id), 0) from people", "coalesce"),
        (
            "select coalesce(sum(id) over (rows between 2 preceding and 1 preceding), 0) from people",
            "",
        ),
        ("select coalesce(sum(n), 0) from t where n > 0", ""),
        ("select coalesce(cast(v -> 'a' as int), 0) from t where (v -> 'a') is not null", ""),
        ("select 1 from (select * from t where n > 5) where n > 0", "rejects"),
        ("select 1 from t where random() > 0.5 and random() > 0.4", ""),
        ("select n - 9 as n from t where n > 5 qualify n > 0", ""),
        ("select case kind when 'a' then 1 when 'b' then 2 end from people", "else"),
        ("select case when n < 5 then 1 when n >= 5 then 2 end from t", ""),
        ("select case when n < 5 then 1 when n >= 5 then 2 when n is null then 3 end from t", "else"),
        ("select case when s = 'a' then 1 end from t where s = 'A'", ""),
        ("select case when 1 = 0 then 1 end from t", "when"),
        ("select k from t group by k having count(*) > 0", "rejects"),
    ],
)
def test_what_is_left_out(sql, kinds):
    assert " ".join(left_out(sql).values()) == kinds


def test_nan_is_neither_below_nor_above_on_bigquery():
    sql = "select case when n < 5 then 1 when n >= 5 then 2 when n is null then 3 end from t"
    assert not left_out(sql, "bigquery")


def value(rng, depth):
    if depth == 0 or rng.random() < 0.6:
        return rng.choice(["a", "b", "a", "b", "1", "2", "null"])
    one, other = value(rng, depth - 1), value(rng, depth - 1)
    choice = f"case when {condition(rng, depth - 1)} then {one} else {other} end"
    return rng.choice([f"coalesce({one}, {other})", f"({one} + {other})", choice])


def condition(rng, depth):
    if depth and rng.random() < 0.4:
        form = rng.choice(["({} and {})", "({} or {})", "not {} and {}", "({} or {}) is not true"])
        return f"({form.format(condition(rng, depth - 1), condition(rng, depth - 1))})"
    tests = ["is null", "is not null", "in (1, 2)", "not in (1, null)", "not between 1 and 2"]
    tests += [f"{sign} {value(rng, 0)}" for sign in ("=", "!=", "<", "<=", ">", ">=")]
    return f"{value(rng, depth)} {rng.choice(tests)}"


def test_no_arm_that_duckdb_takes_is_left_out():
    rng, database, proved = random.Random(3), duckdb.connect(), 0
    rows = ", ".join(f"({a}, {b})" for a, b in product(["null", 0, 1, 1.5, 2, 3], repeat=2))
    database.execute(f"create table t as select * from (values {rows}) as v(a, b)")
    for _ in range(150):
        inner = f"(select * from t where {condition(rng, 1)})"
        join = rng.choice(["join", "left join", "right join", "full join"])
        source = f"(select x.a, y.b from {inner} as x {join} {inner} as y on x.b = y.a)"
        sql = f"select case when {condition(rng, 2)} then 0 when {condition(rng, 1)} then 1 else 2 end"
        sql += f" from {source}"
        numbers = branches_of(parse(sql, warehouse_for("duckdb").syntax).outline).choices[0][1]
        never = {at for at, number in enumerate(numbers) if number in left_out(sql)}
        assert never.isdisjoint(arm for (arm,) in database.execute(sql).fetchall()), sql
        proved += len(never)
    assert proved > 50


def idle_mutants(sql):
    """Each as its operator and its SQL."""
    whole = parse(sql, warehouse_for("duckdb").syntax).outline
    idle = IdleChanges(whole, Setting(lambda path: PROMISED.get(tuple(path), Promises()), lambda _: True))
    for operator, edit in edits_of(whole):
        if idle.has(operator, edit.start - (edit.start == edit.end and edit.text.startswith(" "))):
            yield operator, f"{sql[: edit.start]}{edit.text}{whole.text(edit.kept)}{sql[edit.end :]}"


@pytest.mark.parametrize(
    ("sql", "operators"),
    [
        ("select mail from people where id is not null", "dropped_condition"),
        ("select id from people where mail is not null", ""),
        ("select id from people where id is not null or mail = ''", ""),
        ("select case when id is not null and mail = kind then id end from people", "dropped_condition"),
        ("select coalesce(id, 0) from people", "changed_constant dropped_coalesce"),
        ("select coalesce(mail, kind) from people", ""),
        ("select p.id from orders o left join people p on p.id = o.buyer", "join_type"),
        ("select p.id from orders o join people p on p.id = o.buyer", "join_type"),
        ("select p.id from orders o join people p on p.id = o.seller", ""),
        ("select distinct id, kind from people", "dropped_distinct"),
        ("select distinct mail, kind from people", ""),
        ("select distinct on (kind) id, kind from people", ""),
        (
            "select min(mail), count(distinct kind) from people group by id",
            "dropped_distinct swapped_aggregate",
        ),
        ("select max(id) over (), count(distinct id) over () from people group by id", ""),
        ("select lag(kind) over (partition by id order by mail) from people", "reversed_order"),
        ("select lag(id) over (partition by kind order by mail) from people", ""),
    ],
)
def test_mutants_that_no_possible_rows_catch(sql, operators):
    assert " ".join(sorted(operator for operator, _ in idle_mutants(sql))) == operators


def test_no_mutant_that_duckdb_tells_apart_is_called_idle():
    rng, database, proved = random.Random(5), duckdb.connect(), 0
    rows = ", ".join(f"({a}, {b})" for a, b in product(["null", 0, 1, 1.5, 2, 3], repeat=2))
    database.execute(f"create table t as select * from (values {rows}) as v(a, b)")
    for _ in range(40):
        first, second, third, fourth = (condition(rng, 1) for _ in range(4))
        sql = f"select a, b, case when {first} then 0"
        sql += f" when {second} and {condition(rng, 0)} then {value(rng, 1)} end"
        sql += f" from t where {third} and {fourth} order by all"
        wanted = database.execute(sql).fetchall()
        for _, mutant in idle_mutants(sql):
            assert database.execute(mutant).fetchall() == wanted, (sql, mutant)
            proved += 1
    assert proved > 50


SQL = "select coalesce(n, 0) as v\nfrom {{ source('raw', 'events') }}\nwhere n > LIMIT\nand n > 0"
TEST = "given: [{input: \"source('raw', 'events')\", rows: [{n: 9}]}]\nexpect: {rows: [{v: 9}]}"


def gaps(playground):
    found = json.loads(playground.run("--coverage", "--format", "json", "-s", "subject").stdout)["branches"]
    return [each["id"] for each in found if not each["covered"]]


@pytest.mark.parametrize(
    ("adapter", "has_nan"), [("postgres", False), ("bigquery", True), ("trino", True), ("greenplum", True)]
)
def test_nan_may_fail_every_comparison_unless_the_warehouse_is_known_to_order_it(adapter, has_nan):
    sql = "select case when n > 0 then 1 when n <= 0 then 2 when n is null then 3 else 4 end from t"
    assert bool(left_out(sql, adapter)) != has_nan


@pytest.mark.parametrize("is_enabled", [True, False])
def test_a_source_is_promised_only_what_its_own_enabled_tests_say(is_enabled):
    source, model = "source.p.shop.orders", "model.p.people"
    arguments = {"model": "{{ source('shop', 'orders') }}", "column_name": "buyer", "field": "id"}
    test = {
        "test_metadata": {"name": "relationships", "kwargs": arguments},
        "depends_on": {"nodes": [source, model]},  # dbt lists sources first
        "config": {"enabled": is_enabled},
    }
    project = Mock(nodes={source: Mock(entry={}), model: Mock(entry={})})
    project.load_rest.return_value = {"nodes": {"test.p.t": test}}
    found = {key: own.relationships for key, own in _promises(project).items()}
    assert found == ({source: {("buyer", model, "id")}} if is_enabled else {})


@pytest.mark.parametrize(
    ("template", "dead"),
    [
        ("{% set a = [1] %}{% if a|length == 0 %}{% if b %}{% endif %}{% endif %}", {0, 1, 2}),
        ("{% set a = 2 %}{% if a == 1 %}{% elif b %}{% elif a == 2 %}{% else %}{% endif %}", {0, 3}),
        ("{% set a = 1 %}{% for x in y %}{{ a }}{% if a %}{% endif %}{% endfor %}", {1}),
        ("{% set a = [] %}{% do a.extend(b) %}{% if a %}{% endif %}", set()),
        ("{% set a = [] %}{% set b = a %}{% do b.append(1) %}{% if a %}{% endif %}", set()),
        ("{% set a = [] %}{% for x in y %}{% if a %}{% endif %}{% do a.append(x) %}{% endfor %}", set()),
        ("{% set a = [] %}{% if fill(a) %}{% elif a %}{% endif %}", set()),
        ("{% set a = 1 %}{% if b %}{% set a = 0 %}{% endif %}{% if a %}{% endif %}", set()),
        ("{% set a = var('a', 1) %}{% if a %}{% endif %}", set()),
    ],
)
def test_a_jinja_arm_behind_a_constant(template, dead):
    assert dead_arms_of(template) == dead


def test_a_var_may_have_another_value(playground):
    playground.set(SQL.replace("LIMIT", "{{ var('rate') }}"), TEST)
    assert len(gaps(playground)) == 2


def test_accepting_a_branch(playground):
    playground.set(SQL.replace("LIMIT", "5"), TEST)
    (name,) = gaps(playground)
    playground.set(
        "\n\n"
        + SQL.upper().replace("LIMIT", " 5").replace("SOURCE('RAW', 'EVENTS')", "source('raw', 'events')"),
        TEST,
    )
    playground.write({"assay.yml": f"coverage:\n  accepted:\n    {name}: why\n    subject-when-0: old\n"})
    outcome = playground.run("--fail-under", "100", "-s", "subject")
    assert outcome.exit_code == 0
    assert "100% (3 of 3), without 2 unreachable and 1 accepted" in outcome.stdout
    assert "assay.yml:4: No branch 'subject-when-0'" in outcome.stderr
    assert name not in outcome.stderr


def test_a_model_with_no_test_has_no_coverage(playground):
    outcome = playground.run("--coverage", "-s", "subject", "--format", "github")
    assert outcome.exit_code == 0
    assert "::notice file=models/subject.sql,line=1" in outcome.stdout
    assert "0% (0 of 1)" in outcome.stderr
    assert playground.run("--fail-under", "1", "-s", "subject").exit_code == 1
    assert playground.run("--coverage", "-s", "nothing").exit_code == 2
