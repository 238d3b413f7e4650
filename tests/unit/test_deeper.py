"""assay_tests/, the Python API and the pytest plugin, on the project that the manual's examples are about."""

import json
import re
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import cli
from support.projects import write_files, write_project

from assay.api import AssayError, Project, Status
from assay.unit.formats.extended_case import ExtendedReader

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", (DOCS / "deeper-tests.md").read_text(), re.DOTALL)))
FILES = {
    "models/sources.yml": "sources: [{name: shop, tables: [{name: sales}]}]",
    "macros/cents.sql": """
        {% macro cents(n) %}cast({{ n }} / 100.0 as numeric(10, 2)){% endmacro %}
        {% macro refuse() %}{{ exceptions.raise_compiler_error('not today') }}{% endmacro %}
        """,
    "models/sales.sql": "select id, {{ cents('cents') }} as amount from {{ source('shop', 'sales') }}",
    "models/report.sql": """
        with largest_first (id, amount) as (select id, amount from {{ ref('sales') }} order by amount desc),
        unused as (select (1) as one)
        select avg(amount) as average from largest_first
        """,
    "models/latest.sql": """
        {{ config(materialized='incremental', unique_key='id') }}
        select id, amount from {{ ref('sales') }}
        """,
    "models/hooked.sql": """
        {{ config(materialized='incremental', post_hook='delete from {{ this }}') }} select 1 as id
        """,
}


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def project(request, tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("deeper"), FILES, request.param)


def judge(project, test):
    write_files(project, {"assay_tests/t.yml": f"unit_tests:\n  - {{name: it, {test}}}"})
    return cli.results(project)["it"]


def test_the_examples_in_the_manual_pass_and_fit_the_schema(project):
    write_files(project, {"assay_tests/t.yml": MANUAL["yaml"]})
    assert list(cli.statuses(project).values()) == ["pass"] * 6
    schema = json.loads((DOCS / "assay_tests.schema.json").read_text())
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(MANUAL["yaml"]), default=str)), schema)
    keys = schema["properties"]["unit_tests"]["items"]["properties"]
    assert (set(keys), set(keys["expect"]["properties"])) == (
        set(ExtendedReader.test_keys),
        set(ExtendedReader.expect_keys),
    )
    assert list(cli.statuses(project, "-s", "cents")) == ["a_macro"]


TWO = "sql: 'select 1 as n union all select 2 order by 1 desc'"
CLOCK = (
    """sql: "select current_date as d, now() as t, '{{ run_started_at.date() }}' as s, 'now()' as text" """
)


@pytest.mark.parametrize(
    ("test", "status", "message"),
    [
        ("macro: cents(150), expect: {value: 1.51}", "fail", "1.50"),
        ("macro: cents(150), expect: {value: 1.51, tolerance: 0.01}", "pass", ""),
        ("macro: cents(150), expect: {value: 1.5101, tolerance: 0.01}", "fail", "differs"),
        ("macro: cents(150), expect: {value: null, tolerance: 9}", "fail", "differs"),
        ("macro: cent(150), expect: {value: 1}", "error", "cent"),
        (f"{TWO}, expect: {{rows: [{{n: 3}}, {{n: 2}}], tolerance: {{n: 1}}}}", "pass", ""),
        (f"{TWO}, expect: {{rows: [{{n: 1}}], tolerance: {{m: 1}}}}", "error", "No column 'm'"),
        (f"{TWO}, expect: {{rows: [{{n: 2}}, {{n: 1}}], ordered: true}}", "pass", ""),
        (f"{TWO}, expect: {{rows: [{{n: 1}}, {{n: 2}}], ordered: true}}", "fail", "differ"),
        ("sql: select 1 as n, expect: {rows: [{n: 1}], ordered: true}", "fail", "order by"),
        (
            f"{CLOCK}, now: '2024-03-01 01:00:00', expect: "
            "{rows: [{d: 2024-03-01, t: '2024-03-01 01:00:00', s: 2024-03-01, text: now()}]}",
            "pass",
            "",
        ),
        (
            "sql: \"select extract(year from age(least(date '2020-03-01', date '2021-01-01'))) as a\", "
            "now: 2024-02-29, expect: {rows: [{a: 3}]}",
            "pass",
            "",
        ),
        ("sql: select current_time as a, now: 2024-02-29, expect: {rows: []}", "unsupported", "clock"),
        ("model: report, cte: largest, expect: {rows: []}", "error", "largest_first"),
        ("model: report, expect: {rows: []}", "error", "source('shop', 'sales')"),
        ("model: report, expect: {error: sales}", "error", "does not give"),
        ("macro: refuse(), expect: {error: NOT TODAY}", "pass", ""),
        ("macro: refuse(), expect: {error: tomorrow}", "fail", "another error"),
        ("macro: cents(1), expect: {error: zero}", "fail", "no error"),
        ("model: sales, table_after_run: true, expect: {rows: []}", "error", "incremental"),
        (
            "model: hooked, table_after_run: true, given: [{input: this, rows: []}], expect: {rows: []}",
            "unsupported",
            "post-hook",
        ),
    ],
)
def test_verdicts(project, test, status, message):
    result = judge(project, test)
    assert (result["status"], message in result["message"]) == (status, True), result["message"]


@pytest.mark.parametrize("project", ["postgres"], indirect=True)
def test_division_by_zero(project):
    assert judge(project, "sql: select 1 / 0 as n, expect: {error: division by zero}")["status"] == "pass"


def test_an_error_keeps_its_line_when_the_clock_is_stopped(project):
    test = "unit_tests:\n- name: it\n  now: 2024-02-29\n  expect: {rows: []}\n  sql: |\n"
    write_files(
        project, {"assay_tests/t.yml": test + "    select now(), now(),\n    now(),\n    nope\n    , 1"}
    )
    assert cli.results(project)["it"]["line"] == 8


def test_our_keys_are_refused_where_dbt_would_read_them(playground):
    assert "assay_tests/" in playground.judge("select 1", "given: []\ncte: a\nexpect: {rows: []}")["message"]


def test_the_api_runs_a_model_on_rows(project):
    api = Project(project)
    assert api.run("sales", {"shop.sales": [{"id": 1, "cents": 150}]}) == [
        {"id": 1, "amount": Decimal("1.50")}
    ]
    for value in (
        date(2024, 2, 29),
        datetime(2024, 2, 29, 1),
        "007",
        True,
        2**40,
        Decimal("1.25"),
        [1, 2],
        None,
    ):
        (row,) = api.run("sales", {"shop.sales": [{"id": value}]})
        assert (row["id"], type(row["id"])) == (value, type(value))
    with pytest.raises(AssayError, match="Did you mean 'amount'"):
        api.run("report", {"sales": [{"amuont": 1}]})
    judge(project, "macro: cents(1), expect: {value: 1}")
    assert [(each.test.name, each.status) for each in Project(project).test()] == [("it", Status.FAIL)]


@pytest.mark.parametrize("project", ["duckdb"], indirect=True)
def test_pytest_collects_the_project_and_has_a_fixture(project):
    python = re.findall(r"```python\n(.*?)```", (DOCS / "deeper-tests.md").read_text(), re.DOTALL)[-1]
    write_files(project, {"test_it.py": python, "assay_tests/t.yml": MANUAL["yaml"].replace("1.50", "1.51")})
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=project, capture_output=True, text=True)
    assert "1 failed, 6 passed" in done.stdout
    assert "assay_tests/t.yml:20: fail: 1 row differs" in done.stdout
