"""Each command end to end, through real dbt."""

import csv
import io
import json
import statistics

import pytest
from jinja2 import Template

ODD = '"Raw Data"."Order ""Lines"" isn\'t"'
FILES = {
    "models/orders.sql": "select 1 as id",
    "models/gone.sql": "select 1 as id",
    "models/fleeting.sql": "{{ config(materialized='ephemeral') }} select 1 as id",
    "models/schema.yml": """
        models:
          - name: orders
            columns: [{name: id, data_tests: [not_null]}]
        sources:
          - name: raw
            schema: Raw Data
            quoting: {schema: true, identifier: true}
            tables: [{name: events, identifier: Events}]
        """,
}
ORDERS = """
    select id, cast(amount as decimal(10, 2)) as amount, state from (
      values (1, 10.5, 'null'), (2, 20, 'null'), (3, 20, '=1+1'), (4, null, '=1+1'), (5, 99, '=1+1')
    ) as given (id, amount, state)
"""


@pytest.fixture(scope="module")
def filled(site):
    site.write(FILES)
    site.sql(f"""
        create schema dev; create schema "Raw Data";
        create table dev.orders as {ORDERS};
        create table {ODD} as
          select id as "Order ID", amount as "select", state as "say ""hi\"\"" from dev.orders;
        create table "Raw Data"."Events" as select * from (values
          ('{{"user": {{"id": 9007199254740993, "it''s": "a", "{{{{ x }}}}": true}},
            "tags": [{{"k": 1}}], "n": 1.5}}'),
          ('{{"user": null, "n": 2}}')
        ) as given ("Pay Load")
    """)
    site.sql(
        f"""create schema prod; create table prod.orders as {ORDERS};
        update prod.orders set amount = 21 where id = 2; delete from prod.orders where id = 5""",
        "prod",
    )
    return site


def test_profile_measures_and_suggests(filled):
    found = filled.json("profile", "orders", ODD, "gone", "--stats", "--top", 1, status=2)["tables"]
    orders, odd, gone = found
    ids, amount, state = orders["columns"]
    assert (orders["row_count"], amount["null_count"], amount["distinct_count"]) == (5, 1, 3)
    assert (amount["min"], amount["max"], amount["median"]) == ("10.5", "99", "20")
    assert float(amount["stddev"]) == pytest.approx(statistics.stdev([10.5, 20, 20, 99]))
    assert state["commonest"] == [{"value": "=1+1", "count": 3}]
    assert ids["suggested_tests"] == [{"name": "unique"}]
    assert amount["suggested_tests"] == []
    assert state["suggested_tests"] == [
        {"name": "not_null"},
        {"name": "accepted_values", "values": ["=1+1", "null"]},
    ]
    assert [column["column_name"] for column in odd["columns"]] == ["Order ID", "select", 'say "hi"']
    assert "There is no table" in gone["error"]
    saved = b"".join(file.read_bytes() for file in (filled.folder / "target/assay/profiles").iterdir())
    assert b"null_count" in saved
    assert b"=1+1" not in saved


@pytest.mark.slow
def test_profile_suggests_nothing_that_would_fail_dbts_test(filled):
    plain = " one, two" * 20
    values = f"'it''s' as a, '{{{{ x }}}}' as b, 'var(x)' as c, chr(27) as d, '{plain}' as e, pair"
    filled.sql(f"""
        create table dev.pair as select cast(null as int) as n;
        create table dev.awkward as select {values} from dev.orders, dev.pair
    """)
    lines = filled.run("profile", "dev.awkward").stdout.partition("YAML lacks")[2].splitlines()
    assert [json.loads(line[line.index("[") :]) for line in lines if "[" in line] == [[plain]]
    ((nulls,),) = filled.sql("select count(*) from dev.awkward where pair is null")
    assert any(line.startswith("pair") for line in lines) == (not nulls)


@pytest.mark.slow
def test_profile_of_some_rows_fits_the_terminal_and_suggests_nothing(filled, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    text = filled.run("profile", ODD, "--where", '"Order ID" < 3', "--exclude-column", 'say "hi"').stdout
    title, table = text.split("\n", 1)
    assert title.endswith("2 rows")
    assert max(map(len, table.splitlines())) <= 40
    assert "15.25" in table
    assert "hi" not in table
    assert "unique" not in table


def test_keys_gives_a_select_that_runs(filled):
    found = filled.json("keys", "raw.events", "Pay Load", "--sql")
    counts = {(key["path"], key["data_type"]): key["total_count"] for key in found["keys"]}
    assert (counts["n", "number"], counts["user", "null"], counts["tags[].k", "number"]) == (2, 1, 1)
    sql = Template(found["sql"]).render(source=lambda *names: '"Raw Data"."Events"')
    chosen = "cast(n as float8), user_id, user_it_s, user_x, cast(tags as text) like '[%'"
    assert filled.sql(f"select {chosen} from ({sql}) as extracted order by 1") == [
        (1.5, 9007199254740993, "a", True, True),
        (2, None, None, None, None),
    ]


@pytest.mark.slow
def test_the_select_keeps_the_filter_that_chose_its_types(filled):
    found = filled.json("keys", "raw.events", "Pay Load", "--sql", "--where", """"Pay Load" like '%null%'""")
    assert filled.sql(Template(found["sql"]).render(source=lambda *names: '"Raw Data"."Events"')) == [
        (2, None)
    ]


@pytest.mark.slow
def test_keys_are_a_tree(filled):
    lines = filled.run("keys", 'Raw Data."Events"', '"Pay Load"').stdout.splitlines()
    assert [line.split("  ")[0] for line in lines if not line.startswith(" ")][1:] == [
        *("n", "tags", "└─ []", "user", "├─ id", "├─ it's", "└─ {{ x }}")
    ]


def test_rows_are_compared_with_another_target(filled):
    found = filled.json("reconcile", "orders", "--against", "prod", "--key", "id", status=1)
    assert (found["identical"], found["changed"], found["only_in_a"], found["only_in_b"]) == (3, 1, 1, 0)
    assert found["mismatches"] == {"amount": 1, "state": 0}
    assert found["samples"]["changed"] == [
        {"key": {"id": "2"}, "changes": {"amount": {"a": "20.00", "b": "21.00"}}}
    ]
    assert found["samples"]["only_in_a"][0]["values"] == {"amount": "99.00", "state": "=1+1"}


@pytest.mark.slow
def test_totals_as_csv(filled):
    arguments = (
        "orders",
        "--against",
        "prod",
        "--by",
        "state",
        "--sum",
        "amount",
        "--percent-threshold",
        "5%",
    )
    text = filled.run("reconcile", *arguments, "--format", "csv", status=1).stdout
    rows = [
        (r["state"], r["measure"], r["difference"], r["status"]) for r in csv.DictReader(io.StringIO(text))
    ]
    assert rows == [
        ("'=1+1", "count(*)", "-1", "mismatch"),
        ("'=1+1", "sum(amount)", "-99", "mismatch"),
        ("null", "count(*)", "0", "match"),
        ("null", "sum(amount)", "1", "match"),
    ]


@pytest.mark.slow
def test_columns_of_other_names_can_be_matched(filled):
    matches = ("--match", "id=Order ID,amount=select", "--match", 'state="say ""hi"""')
    assert "Every row matches." in filled.run("reconcile", "orders", ODD, "--key", "id", *matches).stdout
    text = filled.run("reconcile", "orders", ODD, *matches[:2], "--format", "markdown", status=1).stdout
    assert "| sum(amount) | 149.5 | 149.5 | 0 | 0 | match |" in text
    assert "Columns only in A: state." in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("profile", "ordres"), "Did you mean 'orders'?"),
        (("profile", "fleeting"), "is ephemeral"),
        (("reconcile", "orders", "dev.orders"), "Both sides are the table"),
        (("reconcile", "orders", "DEV.Orders"), "Both sides are the table"),
        (("reconcile", "orders", "--against", "dev"), "Both sides are the table"),
        pytest.param(("keys", "gone", "id"), "There is no table", marks=pytest.mark.slow),
        pytest.param(("keys", "orders", "id"), "must hold JSON", marks=pytest.mark.slow),
        pytest.param(("reconcile", "orders", ODD, "--where", "1 = 0"), "no row", marks=pytest.mark.slow),
    ],
)
def test_a_mistake_gets_one_line(filled, arguments, cause):
    last = filled.run(*arguments, status=2).stderr.splitlines()[-1]
    assert last.startswith("error: ")
    assert cause in last


@pytest.mark.parametrize("option", ["--key", "--against"])
def test_an_unset_variable_does_not_change_what_is_compared(filled, option):
    assert "Name a " in filled.run("reconcile", "orders", ODD, option, "", status=2).stderr


@pytest.mark.parametrize("site", ["postgres"], indirect=True)
@pytest.mark.parametrize("command", ["profile orders", pytest.param("prune", marks=pytest.mark.slow)])
def test_a_wrong_password_is_not_shown(filled, command):
    ((rules,),) = filled.sql("show hba_file")
    with open(rules, "r+") as file:  # noqa: PTH123
        text = file.read()
        file.seek(0)
        file.write(f"host all guarded 127.0.0.1/32 scram-sha-256\n{text}")
    filled.sql("select pg_reload_conf()")
    filled.write_profile(user="guarded", password="hunter2-wrong")
    try:
        outcome = filled.run(command, status=2)
    finally:
        filled.write_profile()
    assert "password authentication failed" in outcome.stderr.splitlines()[-1]
    assert "hunter2" not in outcome.output
