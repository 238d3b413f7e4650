"""Data tests, offline: those of a model and of a seed, and tests of a data test."""

import json
import random
import re
import subprocess
import textwrap
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import cli
from support.playground import Playground
from support.projects import load, write_files, write_project

from assay.execution.context import RunContext
from assay.execution.given import Scenario, Unmocked
from assay.execution.run import inputs_for
from assay.project.data_tests import data_test_nodes

DOCS = Path(__file__).parents[2] / "docs"
FILES = {
    "dbt_project.yml": "name: demo\nprofile: demo\n",
    "packages.yml": "packages: [{local: checks}]",
    "checks/dbt_project.yml": "name: checks\n",
    "checks/macros/at_least.sql": """
        {% test at_least(model, column_name, least) %}
        select * from {{ model }} where {{ column_name }} < {{ least }}
        {% endtest %}
        """,
    "models/orders.sql": """
        select id, customer_id, status, amount from {{ source('shop', 'orders') }} where status != 'test'
        """,
    "models/customers.sql": "select id from {{ source('shop', 'customers') }}",
    "models/shares.sql": "select * from {{ source('shop', 'orders') }}",
    "models/keyed.sql": """
        select md5(name) as key, row_number() over () as n from {{ source('shop', 'customers') }}
        """,
    "tests/a_is_first.sql": "select * from {{ ref('keyed') }} where key = md5('a') and n != 1",
    "models/log.sql": """
        {{ config(materialized='incremental', incremental_strategy='append') }}
        select id from {{ source('shop', 'orders') }}
        """,
    "tests/no_refund_is_large.sql": """
        select id from {{ ref('orders') }} where status = 'refund' and amount > 99
        """,
    "tests/shares_are_whole.sql": "select * from {{ ref('shares') }} where amount // 2 * 2 != amount",
    "models/schema.yml": """
        sources: [{name: shop, tables: [{name: orders}, {name: customers}]}]
        models:
          - name: orders
            columns:
              - name: id
                data_tests: [unique, not_null]
              - name: customer_id
                data_tests: [{relationships: {arguments: {to: ref('customers'), field: id}}}]
              - name: status
                data_tests:
                  - accepted_values:
                      {name: known_status, arguments: {values: [paid, refund]}, config: {severity: warn}}
              - name: amount
                data_tests:
                  - checks.at_least: {name: not_negative, arguments: {least: 0}}
                  - unique: {config: {enabled: false}}
          - name: log
            columns: [{name: id, data_tests: [unique]}]
        """,
    "snapshots/history.yml": """
        snapshots:
          - name: history
            relation: source('shop', 'customers')
            config: {strategy: check, unique_key: id, check_cols: [name]}
            columns: [{name: id, data_tests: [unique]}]
        """,
    "seeds/codes.csv": "code,label\n007,a\n7,b\n",
    "seeds/schema.yml": """
        seeds:
          - name: codes
            columns:
              - name: code
                data_tests: [unique, {relationships: {arguments: {to: ref('customers'), field: id}}}]
              - name: label
                data_tests: [not_null, {not_null: {name: elsewhere, config: {where: "label = nope"}}}]
        """,
}
GOOD = "{id: 1, customer_id: 1, status: paid, amount: 5}"
CUSTOMERS = "{input: \"source('shop', 'customers')\", rows: [{id: 1}]}"


def dbt(folder, *arguments):
    return subprocess.run(["dbt", *arguments, "-q"], cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("data_tests"), FILES)
    write_files(folder / "dbt_packages", {k: v for k, v in FILES.items() if k.startswith("checks/")})
    assert dbt(folder, "parse").returncode == 0
    return folder


@pytest.fixture
def project(parsed, tmp_path):
    return Playground(parsed, tmp_path / "project")


def write(project, test):
    body = textwrap.indent(textwrap.dedent(test).strip(), "    ")
    project.write({"assay_tests/it.yml": f"unit_tests:\n  - name: it\n{body}\n"})


def judge(project, test):
    write(project, test)
    result = project.results("-s", "it")["it"]
    return result["status"], result["message"]


def of_orders(rows, expect="data_tests: true", others=CUSTOMERS):
    given = f"[{{input: \"source('shop', 'orders')\", rows: [{rows}]}}, {others}]"
    return f"model: orders\ngiven: {given}\nexpect: {{{expect}}}"


def test_rows_that_break_no_data_test_pass(project):
    assert judge(project, of_orders(f"{GOOD}, {{id: 1, status: test}}")) == ("pass", "")


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (GOOD, "unique_orders_id finds 1 row.\n  {unique_field: 1, n_records: 2}"),
        ("{status: paid, amount: 8}", "not_null_orders_id finds 1 row.\n  {id: NULL, customer_id: NULL, sta"),
        ("{id: 2, status: paid, customer_id: 9}", "{from_field: 9}"),
        ("{id: 2, status: paid, amount: -1}", "not_negative finds 1 row."),
        ("{id: 2, status: refund, amount: 100}", "no_refund_is_large finds 1 row.\n  {id: 2}"),
    ],
)
def test_a_failure_shows_the_rows(project, row, said):
    status, message = judge(project, of_orders(f"{GOOD}, {row}"))
    assert (status, message.splitlines()[0]) == ("fail", "1 of 6 data tests fails.")
    assert said in message


def test_a_warning_passes_and_is_shown(project):
    status, message = judge(project, of_orders("{id: 1, status: lost}"))
    assert status == "pass"
    assert "known_status finds 1 row" in message


def test_rows_and_data_tests_must_both_hold(project):
    assert judge(project, of_orders(GOOD, "data_tests: true, rows: [{id: 1}]"))[0] == "pass"
    assert judge(project, of_orders(GOOD, "data_tests: true, rows: [{id: 2}]"))[0] == "fail"
    twice = of_orders(f"{GOOD}, {GOOD}", "data_tests: true, rows: [{id: 1}, {id: 1}]")
    assert judge(project, twice)[0] == "fail"


def test_a_data_test_with_no_rows_for_another_table_does_not_pass(project):
    status, message = judge(project, of_orders(GOOD, others=""))
    assert status == "error"
    assert "was not checked. It needs source('shop', 'customers')" in message
    assert judge(project, of_orders(GOOD, "data_tests: [unique_orders_id]", others=""))[0] == "pass"


def test_a_doubt_about_an_input_reaches_a_data_test(project):
    test = """
        model: shares
        given: [{input: "source('shop', 'orders')", rows: [{amount: 3}]}]
        expect: {data_tests: true}
        """
    status, message = judge(project, test)
    assert status == "unsupported"
    assert "exact type" in message


def test_a_data_test_that_holds_only_by_luck_fails(project):
    test = """
        model: keyed
        given: [{input: "source('shop', 'customers')", rows: [{name: a}, {name: b}]}]
        expect: {data_tests: true}
        """
    status, message = judge(project, test)
    assert status == "fail"
    assert "a_is_first may fail" in message


@pytest.mark.parametrize(("stored", "status"), [(1, "fail"), (2, "pass")])
def test_data_tests_read_the_table_after_a_run(project, stored, status):
    test = f"""
        model: log
        table_after_run: true
        given:
          - {{input: this, rows: [{{id: {stored}}}]}}
          - {{input: "source('shop', 'orders')", rows: [{{id: 1}}]}}
        expect: {{data_tests: true}}
        """
    assert judge(project, test)[0] == status


@pytest.mark.parametrize(("second", "status"), [(1, "fail"), (2, "pass")])
def test_data_tests_read_the_table_after_several_runs(project, second, status):
    test = f"""
        model: log
        runs:
          - given: [{{input: "source('shop', 'orders')", rows: [{{id: 1}}]}}]
          - given: [{{input: "source('shop', 'orders')", rows: [{{id: {second}}}]}}]
        expect: {{data_tests: true}}
        """
    assert judge(project, test)[0] == status


@pytest.mark.parametrize(("name", "status"), [("a", "pass"), ("b", "fail")])
def test_data_tests_read_a_snapshots_table(project, name, status):
    test = f"""
        model: history
        runs:
          - {{now: 2024-01-01, given: [{{input: "source('shop', 'customers')", rows: [{{id: 1, name: a}}]}}]}}
          - now: 2024-01-02
            given: [{{input: "source('shop', 'customers')", rows: [{{id: 1, name: {name}}}]}}]
        expect: {{data_tests: true}}
        """
    assert judge(project, test)[0] == status


@pytest.mark.parametrize(
    ("test", "said"),
    [
        (f"model: customers\ngiven: [{CUSTOMERS}]\nexpect: {{data_tests: true}}", "has no data test"),
        (of_orders(GOOD, "data_tests: false"), "needs 'rows'"),
        (of_orders(GOOD, "data_tests: []"), "'data_tests' is true"),
        (of_orders(GOOD, "data_tests: [not_negativ]"), "Did you mean 'not_negative'?"),
        (of_orders(GOOD, "data_tests: true, error: x"), "not both"),
        ("sql: select 1 as a\nexpect: {data_tests: true}", "a whole model"),
        ("data_test: not_negative\nexpect: {data_tests: true}", "a whole model"),
        ("data_test: no_refund_is_larg\nexpect: {rows: []}", "Did you mean 'no_refund_is_large'?"),
        ("data_test: not_negative\narguments: {least: 1}\nexpect: {rows: []}", "takes no 'arguments'"),
        ("data_test: unique\narguments: {column_name: id}\nexpect: {rows: []}", "which table"),
        ("data_test: no_refund_is_large\nexpect: {rows: []}", "does not give"),
    ],
)
def test_a_test_that_would_check_nothing_is_an_error(project, test, said):
    status, message = judge(project, test)
    assert status == "error"
    assert said in message


@pytest.mark.parametrize(
    "subject",
    [
        "data_test: no_refund_is_large",
        "model: no_refund_is_large",
        "data_test: not_negative",
        "model: not_negative",
        "data_test: checks.at_least\narguments: {column_name: amount, least: 0}",
        "data_test: not_null\nmodel: orders\narguments: {column_name: customer_id}",
        "data_test: not_null\narguments: {model: \"ref('orders')\", column_name: customer_id}",
    ],
)
def test_a_data_test_is_tested_by_the_rows_that_it_finds(project, subject):
    amount = 100 if "refund" in subject else -1
    given = f"[{{input: \"ref('orders')\", rows: [{GOOD}, {{id: 2, status: refund, amount: {amount}}}]}}]"
    assert judge(project, f"{subject}\ngiven: {given}\nexpect: {{rows: [{{id: 2}}]}}") == ("pass", "")
    assert judge(project, f"{subject}\ngiven: {given}\nexpect: {{rows: []}}")[0] == "fail"


def test_a_data_test_catches_a_mutant_and_is_not_updated(project):
    write(project, of_orders(f"{GOOD}, {{id: 1, status: test}}"))
    mutated = cli.run(project.folder, "mutate", *project.options, "-s", "orders", "--format", "json")
    assert "caught" in {mutant["status"] for mutant in json.loads(mutated.stdout)["mutants"]}
    assert project.run("-s", "orders", "--fail-under", "100").exit_code == 0
    write(project, of_orders(f"{GOOD}, {GOOD}"))
    updated = project.run("-s", "orders", "--update")
    assert updated.exit_code == 1
    assert "expected rows are not the reason that it fails" in updated.output


def test_a_seeds_data_tests_run_on_the_rows_that_dbt_loads(project):
    results = project.results()
    assert {name: each["status"] for name, each in results.items()} == {
        "not_null_codes_label": "pass",
        "unique_codes_code": "fail",
    }
    failure = results["unique_codes_code"]
    assert (failure["model"], failure["path"], failure["line"]) == ("codes", "seeds/schema.yml", 4)
    assert "{unique_field: 7, n_records: 2}" in failure["message"]


def test_a_seed_that_dbt_accepts_raises_no_alarm(project):
    """dbt loads dates among timestamps as text, and on DuckDB a space is no NULL."""
    project.write({"seeds/codes.csv": "code,label\n2024-01-01,a\n2024-01-01 00:00:00, \n"})
    assert [each["status"] for each in project.results().values()] == ["pass", "pass"]


def test_a_seeds_data_test_that_cannot_run_is_skipped_but_is_no_pass(project):
    project.write({"seeds/codes.csv": "code,label\n1,a\n"})
    outcome = project.run("--format", "json")
    assert outcome.exit_code == 0
    assert [each["name"] for each in json.loads(outcome.stdout)["skipped"]] == ["elsewhere"]
    assert "2 passed, 1 skipped" in project.run().output
    assert project.run("-s", "elsewhere").exit_code == 1


def test_seeds_data_tests_are_selected_as_in_dbt(project):
    write(project, of_orders(GOOD))
    assert list(project.results("-s", "orders")) == ["it"]
    assert list(project.results("--exclude", "test_type:data")) == ["it"]
    assert list(project.results("-s", "codes")) == ["not_null_codes_label", "unique_codes_code"]
    assert list(project.results("-s", "test_name:unique")) == ["unique_codes_code"]


def test_the_manual_shows_what_happens(project):
    page = (DOCS / "data-tests.md").read_text()
    first, second = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    for example in (first, second):
        jsonschema.validate(
            yaml.safe_load(example), json.loads((DOCS / "assay_tests.schema.json").read_text())
        )
    project.write({"assay_tests/orders.yml": first, "assay_tests/others.yml": second})
    output = project.run("-s", "test_type:unit").output
    assert re.findall(r"```text\n(.*?)```", page, re.DOTALL)[0] in output
    assert "2 passed, 1 failed" in output


POOLS = [
    ["1", "2", "01", "1.0", "3", ""],
    ["a", "A", "a ", " a", "", "b", "null", "NULL"],
    ["true", "TRUE", "false", ""],
    ["2024-01-01", "2024-01-02", "", "2024-01-03"],
    ["1.5", "1.50", "-2", "", "0.1"],
]
CONFIGS = [
    {},
    {},
    {"where": "n > 1"},
    {"severity": "warn"},
    {"severity": "WARN", "warn_if": ">1"},
    {"error_if": ">2", "warn_if": ">1"},
    {"error_if": ">1", "limit": 1},
    {"error_if": "=0"},
    {"fail_calc": "count(*) - 1", "error_if": ">0"},
    {"enabled": False},
]


def random_project(rng, size):
    """Each seed has a model that copies it, with the same data tests."""
    files, seeds, models, tests = {}, [], [], []
    for number in range(size):
        pool = POOLS[number % len(POOLS)]
        values = [pool[0], *rng.choices(pool, k=rng.randint(1, 5))]
        files[f"seeds/s{number}.csv"] = "n,v\n" + "".join(f"{n},{v}\n" for n, v in enumerate(values))
        files[f"models/m{number}.sql"] = f"select * from {{{{ ref('s{number}') }}}}"
        kinds = {
            "unique": {},
            "not_null": {},
            "accepted_values": {"values": pool[:2]},
            "relationships": {"to": f"ref('s{(number + len(POOLS)) % size}')", "field": "v"},
        }
        configs = {kind: rng.choice(CONFIGS) for kind in kinds}
        for name, listed in ((f"s{number}", seeds), (f"m{number}", models)):
            own = [{k: {"name": f"{name}_{k}", "arguments": kinds[k], "config": configs[k]}} for k in kinds]
            listed.append(
                {"name": name, "columns": [{"name": "v", "data_tests": json.loads(json.dumps(own))}]}
            )
        names = (f"m{number}_{kind}" for kind in kinds if configs[kind].get("enabled", True))
        tests += [{"name": name, "model": f"m{number}", "expect": {"data_tests": [name]}} for name in names]
    files["seeds/schema.yml"] = yaml.safe_dump({"seeds": seeds})
    files["models/schema.yml"] = yaml.safe_dump({"models": models})
    return files | {"assay_tests/all.yml": yaml.safe_dump({"unit_tests": tests})}


@pytest.mark.slow
def test_verdicts_and_sql_are_those_of_dbt_test(tmp_path):
    folder = write_project(tmp_path, random_project(random.Random(1), 10))
    assert dbt(folder, "build", "--exclude-resource-type", "test").returncode == 0
    dbt(folder, "test")
    real = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    verdicts = {each["unique_id"].split(".")[2]: each["status"] for each in real}
    assert set(verdicts.values()) == {"pass", "warn", "fail"}
    manifest = folder / "target" / "manifest.json"
    ours = cli.results(folder, "--manifest", manifest)
    assert verdicts == {
        name: "warn" if each["status"] == "pass" and each["message"] else each["status"]
        for name, each in ours.items()
    }
    context = RunContext(project := load(folder, manifest=manifest))
    assert {each["unique_id"]: each["compiled_code"].split() for each in real} == {
        test.unique_id: inputs_for(Scenario(test, (), unmocked=Unmocked.RUN), context)
        .render(test)
        .sql.split()
        for test in data_test_nodes(project)
    }
