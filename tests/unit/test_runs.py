"""`runs` and `same_as_full_refresh`. test_runs_like_dbt.py checks the rows against real dbt."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import cli
from support.projects import write_files, write_project

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "tables-over-time.md").read_text()
SOURCE = "{{ source('shop', 'orders') }}"
KEYED = "{{ config(materialized='incremental', unique_key='id') }}"
APPENDED = "{{ config(materialized='incremental') }}"
NEWER = "{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"
MODELS = {
    "orders": re.search(r"```sql\n(.*?)```", MANUAL, re.DOTALL)[1],
    "keyed": f"{KEYED} select id, amount from {SOURCE}",
    "appended": f"{APPENDED} select id, amount * {{{{ var('rate', 1) }}}} as amount from {SOURCE}",
    "stamped": f"{KEYED} select id, current_date as loaded_on from {SOURCE} {NEWER}",
    "divided": f"{KEYED} select id, 10 / cast(amount as integer) as n from {SOURCE}",
    "halved": APPENDED + "{% if is_incremental() %} select id, amount / 2 as amount from {{ this }} "
    f"{{% else %}} select id, amount from {SOURCE} {{% endif %}}",
    "top": f"{APPENDED} select amount from {SOURCE} order by id limit 1",
    "top_hashed": f"{APPENDED} select gen_random_uuid() as token, amount from {SOURCE} order by id limit 1",
    "both_low": f"{APPENDED} select 1 as one, amount "
    f"from (select amount from {SOURCE} order by id limit 1) as t "
    "{% if is_incremental() %} where amount + (select max(amount) from {{ this }}) = 4 {% endif %}",
    "asking": f"{APPENDED} select id from {SOURCE} {{% if is_incremental() %}} where id > "
    "{{ run_query('select max(id) from ' ~ this)[0][0] }} {% endif %}",
    "days": f"{APPENDED} select cast(at_ as date) as day from {SOURCE}",
    "sorted": f"{APPENDED} select min(name) as name from {SOURCE} having count(*) > 0",
    "hashed": f"{KEYED} select id, gen_random_uuid() as token from {SOURCE}",
    "unused": f"{KEYED} select id, null as nothing, spare from {SOURCE}",
    "plain": f"{{{{ config(materialized='table') }}}} select id from {SOURCE}",
    "inlined": "{{ config(materialized='ephemeral') }} select 1 as id",
    "custom": "{{ config(materialized='by_hand') }} select 1 as id",
    "viewed": "select 1 as id",
    "contracted": f"{KEYED} select id, cast(amount as numeric(9, 3)) as amount from {SOURCE}",
}
FILES = {f"models/{name}.sql": sql for name, sql in MODELS.items()} | {
    "models/sources.yml": """
        sources: [{name: shop, tables: [{name: orders}]}]
        models:
          - name: contracted
            config: {contract: {enforced: true}, on_schema_change: fail}
            columns: [{name: id, data_type: int}, {name: amount, data_type: "numeric(9, 1)"}]
        """,
    "macros/own.sql": """
        {% materialization by_hand, default %}{% endmaterialization %}
        {% materialization view, adapter='postgres' %}{% endmaterialization %}
        """,
}
FULL = "same_as_full_refresh: true"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("runs"), FILES, "postgres")


def given(rows, name="source('shop', 'orders')"):
    return f'given: [{{input: "{name}", rows: [{rows}]}}]'


def write(project, model, runs, expect, more=""):
    listed = "".join(f"      - {{{run}}}\n" for run in runs)
    text = f"unit_tests:\n  - name: it\n    model: {model}\n    runs:\n{listed}"
    text += f"    expect: {{{expect}}}\n    {more}\n"
    write_files(project, {"assay_tests/t.yml": text})


def judge(project, *test):
    write(project, *test)
    return cli.results(project)["it"]


ONE, TWO = given("{id: 1, amount: 1}"), given("{id: 2, amount: 2}")
TIED = given("{id: 1, amount: 1}, {id: 1, amount: 2}")
DAYS = [f"now: 2024-01-01, {ONE}", f"now: 2024-01-02, {given('{id: 1}, {id: 2}')}"]


def test_the_manual(project):
    schema = json.loads((DOCS / "assay_tests.schema.json").read_text())
    example = re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(example), default=str)), schema)
    write_files(project, {"assay_tests/orders.yml": example, "assay_tests/t.yml": "unit_tests: []"})
    printed = cli.run(project, "test").stdout
    (project / "assay_tests/orders.yml").unlink()
    assert "1 passed, 1 failed" in printed
    assert re.search(r"```text\n(.*?)```", MANUAL, re.DOTALL)[1] in printed


@pytest.mark.parametrize(
    "test",
    [
        ("appended", [ONE, ""], "rows: [{id: 1}, {id: 1}]"),
        ("appended", [ONE, given("")], "rows: [{id: 1}]"),
        ("appended", ["", TWO], "rows: [{id: 1}, {id: 2}]", ONE),
        (
            "appended",
            [ONE, "overrides: {vars: {rate: 3}}", ""],
            "rows: [{amount: 2}, {amount: 3}, {amount: 3}]",
            "overrides: {vars: {rate: 2}}",
        ),
        ("keyed", [given(""), ONE, given("{id: 2, amount: 2.75}")], "rows: [{amount: 1}, {amount: 2.75}]"),
        ("keyed", [ONE, TWO], "rows: [{id: 1}, {id: 2}, {id: 3}]", given("{id: 3, amount: 3}", "this")),
        ("keyed", [ONE, given("{id: 1, amount: 5}")], f"{FULL}, rows: [{{amount: 5}}]"),
        ("stamped", DAYS, "rows: [{id: 1, loaded_on: 2024-01-01}, {id: 2, loaded_on: 2024-01-02}]"),
        ("stamped", DAYS, "same_as_full_refresh: {exclude_columns: [loaded_on]}"),
        ("asking", [ONE, given("{id: 1}, {id: 2}"), ""], f"{FULL}, rows: [{{id: 1}}, {{id: 2}}]"),
        ("plain", [ONE, TWO], f"{FULL}, rows: [{{id: 2}}]"),
        ("hashed", [ONE, TWO, ONE], "rows: [{id: 1}, {id: 2}]"),
        ("hashed", [ONE, ""], "same_as_full_refresh: {exclude_columns: [token]}"),
        ("unused", [ONE, ""], f"{FULL}, rows: [{{id: 1, nothing: null, spare: null}}]"),
        ("contracted", [given("{id: 1, amount: 1.26}"), TWO], "rows: [{amount: 1.3}, {amount: 2}]"),
        ("divided", [ONE, given("{id: 2, amount: 0}")], "error: division by zero"),
    ],
)
def test_passes(project, test):
    result = judge(project, *test)
    assert result["status"] == "pass", result["message"]


@pytest.mark.parametrize(
    ("test", "status", "words"),
    [
        (("keyed", [ONE, TWO], "rows: [{id: 2}]"), "fail", "After run 2: 1 row is not expected"),
        (("keyed", [ONE, TWO], f"{FULL}, rows: [{{id: 1}}, {{id: 2}}]"), "fail", "kept 1 row that a full"),
        (("appended", [ONE, ""], FULL), "fail", "loaded 1 row more than once"),
        (("stamped", DAYS, FULL), "fail", "{exclude_columns: [loaded_on]}"),
        (("divided", [ONE, given("{id: 2, amount: 0}"), ONE], "error: zero"), "error", "In run 2: "),
        (("keyed", ["", ONE], "rows: []"), "error", "In run 1: The model reads source"),
        (("keyed", [ONE, given("{id: 1, amont: 1}")], "rows: []"), "error", "Did you mean 'amount'"),
        # Doubts that only an earlier run meets, or only two runs together.
        (("halved", [ONE, ""], "rows: [{amount: 1}, {amount: 0}]"), "unsupported", "exact type"),
        (("top", [TIED, given(""), ""], "rows: [{amount: 1}]"), "fail", "In run 1: Rows tie"),
        (("top_hashed", [TIED, given("")], "rows: [{amount: 1}]"), "fail", "In run 1: Rows tie"),
        (("top_hashed", [TIED, given("")], "rows: [{amount: 2}]"), "fail", "In run 1: Rows tie"),
        (("both_low", [TIED, ""], "rows: [{one: 1}]"), "fail", "Rows tie"),
        (("top", [TIED, given(""), ""], "rows: [{amount: 2}]"), "fail", "In run 1: Rows tie"),
        (
            ("days", [given("{at_: '2024-01-01 01:00:00+00'}"), given("")], "rows: [{day: 2024-01-01}]"),
            "unsupported",
            "time zone",
        ),
        (
            ("sorted", [given("{name: a}, {name: B}"), given("")], "rows: [{name: B}]"),
            "unsupported",
            "sorts text",
        ),
        (("hashed", [ONE, given("")], "rows: [{token: null}]"), "unsupported", "depends on it"),
        (("hashed", [ONE, ""], FULL), "unsupported", "depends on it"),
        (("custom", ["", ""], "rows: [{id: 1}]"), "unsupported", "'by_hand'"),
        (("viewed", ["", ""], "rows: [{id: 1}]"), "unsupported", "own materialization 'view'"),
        (("inlined", ["", ""], "rows: []"), "error", "no table"),
        (("keyed", [], "rows: []"), "error", "a list of 1 to"),
        (("keyed", [ONE], FULL), "error", "could never fail"),
        (("keyed", [ONE, ""], "same_as_full_refresh: false"), "error", "needs 'rows'"),
        (("keyed", [ONE, ""], "same_as_full_refresh: 'true'"), "error", "without quotes"),
        (("keyed", [ONE, ""], "same_as_full_refresh: {exclude_columns: [amont]}"), "error", "'amount'"),
        (("keyed", [ONE, ""], "same_as_full_refresh: {exclude_columns: [id, amount]}"), "error", "Every"),
        (("keyed", [ONE, given("", "this")], "rows: []"), "error", "only in the first run"),
        (("keyed", [ONE, "nwo: 2024-01-01"], "rows: []"), "error", "'now'"),
        (("stamped", DAYS[::-1], "rows: []"), "error", "order of time"),
        (("keyed", [ONE, "overrides: {macros: {is_incremental: true}}"], "rows: []"), "error", "Delete this"),
    ],
)
def test_does_not_pass(project, test, status, words):
    result = judge(project, *test)
    assert (result["status"], words in result["message"]) == (status, True), result["message"]


def test_update_rewrites_rows_but_never_from_a_full_refresh(project):
    write(project, "keyed", [ONE, TWO], "rows: [{id: 2}]")
    cli.run(project, "test", "--update")
    assert cli.statuses(project) == {"it": "pass"}
    write(project, "keyed", [ONE, TWO], f"{FULL}, rows: [{{id: 1}}, {{id: 2}}]")
    before = (project / "assay_tests/t.yml").read_text()
    assert cli.run(project, "test", "--update").exit_code == 1
    assert (project / "assay_tests/t.yml").read_text() == before


def test_coverage_and_mutants_see_every_run(project):
    write(
        project,
        "stamped",
        [ONE, given("{id: 1}, {id: 2}"), ""],
        "same_as_full_refresh: {exclude_columns: loaded_on}",
    )
    assert cli.run(project, "test", "-s", "stamped", "--coverage", "--fail-under", "100").exit_code == 0
    printed = cli.run(project, "mutate", "-s", "stamped", "--format", "json").stdout
    assert "caught" in {each["status"] for each in json.loads(printed)["mutants"]}
