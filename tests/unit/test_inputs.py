"""Inputs get their columns and types with no warehouse."""

import json

import pytest

EVENTS, PEOPLE, TYPED = (f"source('raw', '{name}')" for name in ("events", "people", "typed"))


def case(expected, **inputs):
    calls = {"events": EVENTS, "people": PEOPLE, "typed": TYPED, "this": "this"}
    given = [
        f"\n  - input: {calls.get(name, f'ref({name!r})')}\n    rows: {rows}" for name, rows in inputs.items()
    ]
    return f"given:{''.join(given) or ' []'}\nexpect:\n  rows: {expected}"


def sql(text):
    names = {"events": EVENTS, "people": PEOPLE, "typed": TYPED}
    names |= {name: f"ref('{name}')" for name in ("parent", "inlined", "countries", "contracted")}
    for name, call in names.items():
        text = text.replace(f"@{name}", f"{{{{ {call} }}}}")
    return text


PASSING = {
    "columns that are left out are null": (
        """select id, lower(a) as a, b + 1 as b, date_trunc('day', c) as c, not d as d, e,
           coalesce(f, 'x') as f, g ->> 'k' as g from @events""",
        case("[{id: 1, a: null, b: null, c: null, d: null, e: null, f: x, g: null}]", events="[{id: 1}]"),
    ),
    "through stars and ctes": (
        "with a as (select * from @events), b as (select a.*, 1 as one from a) select id, note from b",
        case("[{id: 1, note: null}]", events="[{id: 1}]"),
    ),
    "a subquery's column is its own": (
        "select id from @events where id in (select id from @people where ok)",
        case("[]", events="[{id: 1}]", people="[{ok: true}]"),
    ),
    "a subquery is tied to the outer table": (
        "select id from @events where exists (select 1 from @people p where p.event = id)",
        case("[{id: 1}]", events="[{id: 1}, {id: 2}]", people="[{event: 1}]"),
    ),
    "an empty table is typed by what it is compared with": (
        "select * from @events where at_time > (select coalesce(max(at_time), '1900-01-01') from @people)",
        case("[{id: 1}]", events="[{id: 1, at_time: 2024-01-01}]", people="[]"),
    ),
    "a recursive cte has its own columns": (
        """with recursive r as (select id, 0 as depth from @events where up is null
           union all select e.id, depth + 1 from @events e join r on e.up = r.id) select * from r""",
        case("[{id: 1, depth: 0}, {id: 2, depth: 1}]", events="[{id: 1}, {id: 2, up: 1}]"),
    ),
    "numbered columns are no slips": (
        "select line_1 from @events",
        case("[{line_1: null}]", events="[{line_2: a}]"),
    ),
    "a quoted number beside a plain one": (
        "select a > b as more from @events",
        case("[{more: true}]", events="[{a: '10', b: 9}]"),
    ),
    "a macro that casts to a namesake's type rounds nothing": (
        f"""{{% set type = adapter.get_columns_in_relation({EVENTS})[0].data_type %}}
        select v from @events union all select cast(v as {{{{ type }}}}) from @people""",
        case("[{v: 1}, {v: 2.25}]", events="[{v: 1}]", people="[{v: 2.25}]"),
    ),
    "no rows": ("select count(*) as n from @events", case("[{n: 0}]", events="[]")),
    "rows with no columns": ("select count(*) as n from @events", case("[{n: 2}]", events="[{}, {}]")),
    "a number joined to text is text": (
        "select e.id from @events e join @typed t on e.id = t.code",
        case("[{id: 8}]", events="[{id: 8}]", typed="[{code: 8}, {code: c1}]"),
    ),
    "two open tables share a key": (
        "select id, name, e.amount from @events e left join @people p using (id)",
        case(
            "[{id: 8, name: Ada, amount: null}]", events="[{id: 8}]", people="[{id: 8, name: Ada}, {id: x}]"
        ),
    ),
    "a union of stars pairs columns by name": (
        "select a, b from (select * from @events union all select * from @people) both_tables",
        case("[{a: 1, b: 2}, {a: null, b: 3}]", events="[{a: 1, b: 2}]", people="[{b: 3}]"),
    ),
    "a date that is cut as text is text": (
        "select left(day, 4) as y from @events",
        case("[{y: '2024'}]", events="[{day: 2024-01-31}]"),
    ),
    "numbers sort as numbers": (
        "select max(n) as n from @events",
        case("[{n: 10}]", events="[{n: 9}, {n: 10}]"),
    ),
    "decimals keep their digits": (
        "select sum(n) as n from @events",
        case("[{n: 0.3000000001}]", events="[{n: 0.1}, {n: 0.2000000001}]"),
    ),
    "a declared type stores as it would": (
        "select price, code from @typed",
        case("[{price: 0.34, code: '007'}]", typed="[{price: 0.335, code: 007}]"),
    ),
    "a real column that nothing reads": (
        "select updated_at from @events",
        case("[{updated_at: null}]", events="[{created_at: 2024-01-01}]"),
    ),
    "a table keeps its own name": ("select events.id from @events", case("[{id: 1}]", events="[{id: 1}]")),
    "quotes stay text": (
        'select "it\'s odd" as v from @events',
        case(
            """[{v: "'); drop table x; -- \\\\"}]""", events="""[{"it's odd": "'); drop table x; -- \\\\"}]"""
        ),
    ),
    "a seed gives its own rows": (
        "select code from @countries where people < 6",
        case("[{code: NO}]"),
    ),
    "an ephemeral parent is mocked": (
        "select doubled from @inlined",
        case("[{doubled: 5}]", inlined="[{doubled: 5}]"),
    ),
    "an ephemeral parent runs": (
        "select doubled from @inlined",
        case("[{doubled: 6}]", events="[{amount: 3}]"),
    ),
    "a macro lists the columns": (
        "select {{ column_list(ref('contracted')) }} from @contracted",
        case("[{id: 1, label: null}]", contracted="[{id: 1}]"),
    ),
    "a macro lists the columns of an open table": (
        f"select {{{{ column_list({EVENTS}) }}}} from @events",
        case("[{id: 1, kind: a}]", events="[{id: 1, kind: a}]"),
    ),
    "a macro reads the rows": (
        f"""{{% set kinds = run_query('select distinct kind from ' ~ {EVENTS} ~ ' order by 1').columns[0] %}}
        select {{% for k in kinds %}}
        count(case when kind = '{{{{ k }}}}' then 1 end) as {{{{ k }}}}, {{% endfor %}}
        1 as one from @events""",
        case("[{a: 2, b: 1}]", events="[{kind: a}, {kind: b}, {kind: a}]"),
    ),
}


@pytest.mark.parametrize("name", PASSING)
def test_passes(any_playground, name):
    model, test = PASSING[name]
    result = any_playground.judge(sql(model), test)
    assert result["status"] == "pass", result["message"]


WRONG = {
    "an open table's column": (
        "select amount from @events",
        case("[]", events="[{amuont: 1}]"),
        "'amount'",
        6,
    ),
    "in only one row": (
        "select amount from @events",
        case("[]", events="[{amount: 1}, {amont: 1}]"),
        "'amount'",
        6,
    ),
    "an abbreviation": ("select amount from @events", case("[]", events="[{amt: 1}]"), "'amount'", 6),
    "a declared column": ("select 1 as n from @typed", case("[]", typed="[{prise: 1}]"), "'price'", 6),
    "a closed table's column": (
        "select id from @contracted",
        case("[]", contracted="[{lable: a}]"),
        "'label'",
        6,
    ),
    "an expected column": ("select 1 as total", case("[{totl: 1}]"), "'total'", 6),
    "one odd value": (
        "select n * 2 as n from @events",
        case("[]", events="[{n: 1}, {n: '#N/A'}]"),
        "not a number",
        6,
    ),
    "a struct's field": ("select a.city from @events", case("[]", events="[{a: {citty: x}}]"), "'city'", 6),
    "an input": ("select 1 as n", case("[]", parnet="[]"), "'parent'", 5),
    "a macro": ("select 1 as n", case("[]") + "\noverrides: {macros: {greting: x}}", "'greeting'", 7),
    "a var": ("select 1 as n", case("[]") + "\noverrides: {vars: {rates: 1}}", "'rate'", 7),
    "a key": ("select 1 as n", case("[]") + "\noverides: {}", "'overrides'", 7),
    "a key twice": ("select id from @typed", case("[]", typed="[{id: 1, id: 2}]"), "twice", 6),
    "no space after a colon": ("select id from @events", case("[]", events="[{id:1}]"), "space", 6),
    "a fraction in an integer": ("select id from @typed", case("[]", typed="[{id: 1.5}]"), "whole number", 6),
    "too large": ("select price from @typed", case("[]", typed="[{price: 1000}]"), "does not fit", 6),
    "an ambiguous date": ("select day from @typed", case("[]", typed="[{day: 01/02/2024}]"), "2024-01-31", 6),
    "an ambiguous number": (
        "select sum(n) as n from @events",
        case("[]", events="[{n: '1,234'}]"),
        "1234 or 1.234",
        6,
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_slip_is_an_error_at_its_line(playground, name):
    model, test, hint, line = WRONG[name]
    result = playground.judge(sql(model), test)
    assert (result["status"], result["path"], result["line"]) == ("error", "models/tests.yml", line)
    assert hint in result["message"]


@pytest.mark.parametrize(
    ("test", "remedy"),
    [
        ("given: [], expect: {fixture: theirs}", "Add 'format: csv'"),
        ("given: [], expect: {format: csv, fixture: ours}", "Move it to tests/fixtures/"),
        ("given: [{input: ref('countries'), format: csv}], expect: {rows: [{id: 1}]}", "needs 'rows'"),
        ("given: null, expect: {rows: [{id: 1}]}", "write 'given: []'"),
        ("given: [], expect: {rows: [{id: 1}]}, overrides: {vars: null}", "'vars' with no value"),
        ("given: [], expect: {rows: [{id: 1}], format: null}", "'format' with no value"),
    ],
)
def test_what_stops_the_parse_of_dbt_passes_only_where_dbt_does_not_look(playground, test, remedy):
    files = dict.fromkeys(["tests/fixtures/theirs.csv", "assay_tests/fixtures/ours.csv"], "id\n1\n")
    for folder in ("models", "assay_tests"):
        files[f"{folder}/t.yml"] = f"unit_tests: [{{name: in_{folder}, model: subject, {test}}}]"
    playground.write(files)
    results = playground.results()
    assert (results["in_models"]["status"], results["in_assay_tests"]["status"]) == ("error", "pass")
    assert remedy in results["in_models"]["message"]


def test_an_input_that_is_not_given_is_named(any_playground):
    result = any_playground.judge(sql("select id\nfrom @events"), case("[]"))
    assert (result["status"], result["path"], result["line"]) == ("error", "models/subject.sql", 2)
    assert f"- input: {EVENTS}" in result["message"]


def test_the_input_of_one_test_is_gone_in_the_next(any_playground):
    tests = [
        {"name": "first", "given": [{"input": EVENTS, "rows": [{"id": 1}]}], "expect": {"rows": [{"id": 1}]}},
        {"name": "second", "given": [], "expect": {"rows": [{"id": 1}]}},
    ]
    document = {"unit_tests": [test | {"model": "subject"} for test in tests]}
    any_playground.write(
        {"models/subject.sql": sql("select id from @events"), "models/t.yml": json.dumps(document)}
    )
    assert [result["status"] for result in any_playground.results().values()] == ["pass", "error"]


def test_this_needs_nothing_built(any_playground):
    test = case("[{id: 3}]", events="[{id: 1}, {id: 3}]", this="[{id: 2}]")
    assert (
        any_playground.judge(None, test + "\noverrides: {macros: {is_incremental: true}}", "growing")[
            "status"
        ]
        == "pass"
    )
    assert "is_incremental" in any_playground.judge(None, test, "growing")["message"]


def test_a_sql_fixture_may_leave_columns_out(any_playground):
    test = f"given:\n  - input: {TYPED}\n    format: sql\n    rows: select 1 as id -- one\n"
    result = any_playground.judge(
        sql("select id, price from @typed"), test + "expect: {rows: [{id: 1, price: null}]}"
    )
    assert result["status"] == "pass", result["message"]


def test_a_column_that_a_parent_leaves_out_is_gone(playground):
    playground.write({"models/parent.sql": sql("select * exclude (secret) from @people")})
    for rows in ("[{id: 1}]", "[{id: 1, secret: x}]"):
        result = playground.judge(sql("select id, secret from @parent"), case("[{id: 1}]", parent=rows))
        assert (result["status"], "secret" in result["message"]) == ("error", True)


@pytest.mark.parametrize("any_playground", ["postgres"], indirect=True)
def test_a_misplaced_alias_is_not_taken_for_a_column(any_playground):
    model = sql("select a * 2 as d from @events where d > 1")
    assert any_playground.judge(model, case("[]", events="[{a: 1}]"))["status"] == "error"


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        ("select a.city, a.zip + 1 as zip from @events", "[{a: {city: Oslo}}]"),
        ("select i.city, i.zip from @events, unnest(a) as t(i)", "[{a: [{city: Oslo}]}]"),
    ],
)
def test_an_undeclared_struct_given_in_part(playground, model, rows):
    result = playground.judge(sql(model), case("[{city: Oslo, zip: null}]", events=rows))
    assert result["status"] == "pass", result["message"]


def test_a_struct_given_in_part(playground):
    playground.write({"models/parent.sql": "select {'city': 'x', 'zip': 1} as address"})
    test = case("[{city: Oslo, zip: null}]", parent="[{address: {city: Oslo}}]")
    assert playground.judge(sql("select address.city, address.zip from @parent"), test)["status"] == "pass"


@pytest.mark.parametrize(
    ("parent", "type_"),
    [
        ("select cast(n as smallint) as v from @people", "SMALLINT"),
        ("select count(*) as v from @people", "BIGINT"),
        ("select n / 2 as v from @people", "DOUBLE"),
        ("select upper(n) as v from @people", "VARCHAR"),
    ],
)
def test_a_parent_gives_the_types_that_its_sql_settles(playground, parent, type_):
    playground.write({"models/parent.sql": sql(parent)})
    result = playground.judge(
        sql("select typeof(v) as t from @parent"), case(f"[{{t: '{type_}'}}]", parent="[{v: 1.0}]")
    )
    assert result["status"] == "pass", result["message"]


@pytest.mark.parametrize(
    ("parent", "line"),
    [
        ("select n as v from @people", '{name: n, data_type: "decimal(38,1)"}'),
        ("select sum(n) + 1 as v from @people", '{name: v, data_type: "decimal(38,1)"}'),
        ("no sql at all", '{name: v, data_type: "decimal(38,1)"}'),
    ],
)
def test_a_type_that_a_parent_leaves_open_is_in_doubt(playground, parent, line):
    playground.write({"models/parent.sql": sql(parent)})
    test = case("[{t: 'DECIMAL(38,1)'}]", parent="[{v: 1.0}]")
    assert line in playground.judge(sql("select typeof(v) as t from @parent"), test)["message"]


def test_a_catalog_comes_before_yaml_and_after_a_contract(playground):
    columns = {"columns": {"id": {"name": "id", "type": "TINYINT", "index": 1}}}
    catalog = {"sources": {"source.demo.raw.typed": columns}, "nodes": {"model.demo.contracted": columns}}
    playground.write({"catalog.json": json.dumps(catalog)})
    model = sql("select typeof(a.id) as a, typeof(b.id) as b from @typed a, @contracted b")
    test = case("[{a: TINYINT, b: INTEGER}]", typed="[{id: 1}]", contracted="[{id: 1}]")
    assert playground.judge(model, test)["status"] == "pass"


@pytest.mark.parametrize("any_playground", ["postgres"], indirect=True)
def test_postgres_divides_integers_and_keeps_numeric_digits(any_playground):
    model = sql("select a::int / b::int as whole, cast(c as numeric) as exact from @events")
    test = case("[{whole: 3, exact: 1.23456789}]", events="[{a: 7, b: 2, c: '1.23456789'}]")
    assert any_playground.judge(model, test)["status"] == "pass"


def test_a_large_fixture(any_playground):
    rows = "".join(f'{n},"it\'s, {n}",{n}.5\n' for n in range(5000))
    any_playground.write({"tests/fixtures/many.csv": "id,note,amount\n" + rows})
    fixture = "format: csv, fixture: many"
    test = f'given: [{{input: "{EVENTS}", {fixture}}}]\nexpect: {{{fixture}}}'
    assert any_playground.judge(sql("select * from @events"), test)["status"] == "pass"
    assert any_playground.judge(sql("select * from @events where id <> 77"), test)["status"] == "fail"


def test_jinja_that_lists_the_warehouses_tables_is_unsupported(playground):
    model = "select {{ run_query('select 1 from elsewhere.information_schema.tables') | length }} as n"
    result = playground.judge(model, "given: []\nexpect: {rows: [{n: 2}]}")
    assert result["status"] == "unsupported"
    assert "asks the warehouse which tables" in result["message"]
