"""Tests whose `model` is a snapshot. test_snapshots_like_dbt.py checks the rows against real dbt."""

import textwrap
from datetime import date

import pytest
from support import cli
from support.projects import write_files, write_project

from assay.warehouses.duckdb.warehouse import DuckDBWarehouse

FILES = {
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: users
              - name: days
                columns: [{name: id, data_type: int}, {name: updated_at, data_type: date}]
        """,
    "snapshots/history.yml": """
        snapshots:
          - name: by_time
            relation: source('raw', 'users')
            config: {unique_key: id, strategy: timestamp, updated_at: updated_at, hard_deletes: invalidate}
          - name: by_day
            relation: source('raw', 'days')
            config: {unique_key: id, strategy: timestamp, updated_at: updated_at, hard_deletes: invalidate}
          - name: by_check
            relation: source('raw', 'users')
            config: {unique_key: id, strategy: check, check_cols: [plan, note], hard_deletes: new_record}
          - name: own_strategy
            relation: source('raw', 'users')
            config: {unique_key: id, strategy: latest, updated_at: updated_at}
        """,
    "snapshots/blocks.sql": """
        {% snapshot first_block %}
        {{ config(unique_key='id', strategy='check', check_cols='all', post_hook='delete from {{ this }}') }}
        select id from {{ source('raw', 'users') }}
        {% endsnapshot %}
        {% snapshot second_block %}
        {{ config(unique_key='id', strategy='check', check_cols='all',
                  snapshot_meta_column_names={'dbt_valid_to': 'ended_at'}) }}
        select id, upper(plan) as plan from {{ source('raw', 'users') }} -- a last comment
        {% endsnapshot %}
        """,
}
USERS = "source('raw', 'users')"
JAN, FEB, NOW = "2025-01-01 10:00:00", "2025-02-01 10:00:00", "2025-03-01 06:00:00"
STORED = f"{{id: 1, plan: free, updated_at: {JAN}}}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("snapshots"), FILES)


def one_run(rows, this=None, now=NOW, source=USERS):
    given = f'- {{input: "{source}", rows: [{rows}]}}'
    given += f"\n- {{input: this, rows: [{this}]}}" * (this is not None)
    return f"now: {now}\n" * bool(now) + f"given:\n{given}"


def judge(folder, model, runs, expected, *options):
    body = textwrap.indent(f"model: {model}\n{runs}\nexpect: {{rows: [{expected}]}}", "    ")
    write_files(folder, {"assay_tests/it.yml": f"unit_tests:\n  - name: it\n{body}\n"})
    result = cli.results(folder, *options)["it"]
    return result["status"], result["message"]


@pytest.mark.parametrize(
    ("model", "runs", "expected"),
    [
        ("by_time", one_run(STORED, now=None), f"{{id: 1, dbt_valid_from: {JAN}, dbt_valid_to: null}}"),
        (
            "by_time",
            one_run(f"{{id: 1, plan: pro, updated_at: {FEB}}}", STORED, now=None),
            f"{{plan: free, dbt_valid_to: {FEB}}}, {{plan: pro, dbt_valid_to: null}}",
        ),
        ("by_time", one_run("", STORED), f"{{plan: free, dbt_valid_to: {NOW}}}"),
        ("by_time", one_run(STORED, ""), "{plan: free, dbt_valid_to: null}"),
        (
            "by_day",
            one_run("", "{id: 1, updated_at: 2025-01-01}", source="source('raw', 'days')"),
            "{dbt_valid_to: 2025-03-01}",
        ),
        ("by_check", one_run("{id: 1, plan: free}", "{id: 1, plan: free}"), "{id: 1, dbt_valid_to: null}"),
        (
            "by_check",
            one_run("{id: 1, plan: free, note: 5}", "{id: 1, plan: free}"),
            f"{{note: null, dbt_valid_to: {NOW}}}, {{note: 5, dbt_valid_to: null}}",
        ),
        (
            "by_check",
            one_run("", "{id: 1, plan: free}"),
            f"{{dbt_is_deleted: 'False', dbt_valid_to: {NOW}}}, {{dbt_is_deleted: 'True'}}",
        ),
        (
            "second_block",
            one_run("{id: 1, plan: pro}", "{id: 1, plan: FREE}"),
            f"{{plan: FREE, ended_at: {NOW}}}, {{plan: PRO, ended_at: null}}",
        ),
    ],
)
def test_one_run_gives_the_table(folder, model, runs, expected):
    status, message = judge(folder, model, runs, expected, "-s", model)
    assert status == "pass", message


def test_an_undeclared_input_may_be_empty_in_any_run(folder):
    rows = ["", STORED, "", STORED]
    runs = "".join(
        f'\n- {{now: 2025-03-0{day} 06:00:00, given: [{{input: "{USERS}", rows: [{each}]}}]}}'
        for day, each in enumerate(rows, 1)
    )
    expected = "{plan: free, dbt_valid_to: 2025-03-03 06:00:00}, {plan: free, dbt_valid_to: null}"
    assert judge(folder, "by_time", f"runs:{runs}", expected) == ("pass", "")


def test_the_selected_rows_alone_can_be_compared(folder):
    runs = f"table_after_run: false\n{one_run(STORED)}"
    assert judge(folder, "own_strategy", runs, "{id: 1}") == ("pass", "")


def test_a_merge_does_not_store_a_version_twice(folder, monkeypatch):
    """As dbt's default__snapshot_merge_sql, which inserts only `when not matched`."""
    monkeypatch.setattr(DuckDBWarehouse, "writes_snapshots_by", "merge")
    row, closed = "id: 1, updated_at: 2025-01-01", "dbt_valid_to: 2025-02-01"
    runs = one_run(f"{{{row}}}", f"{{{row}, {closed}}}", source="source('raw', 'days')")
    assert judge(folder, "by_day", runs, f"{{{closed}}}") == ("pass", "")


def test_a_version_that_is_not_expected_fails(folder):
    runs = one_run(f"{{id: 1, plan: pro, updated_at: {FEB}}}", STORED)
    assert judge(folder, "by_time", runs, "{plan: pro}")[0] == "fail"


def test_a_column_that_rests_on_a_running_clock_does_not_pass_by_luck(folder):
    runs = one_run("", "{id: 1, updated_at: 2025-01-01}", now=None, source="source('raw', 'days')")
    status, message = judge(folder, "by_day", runs, f"{{dbt_valid_to: {date.today()}}}")
    assert status == "unsupported"
    assert "'now'" in message


@pytest.mark.parametrize(
    ("model", "runs", "words"),
    [
        ("own_strategy", one_run(STORED), "strategy 'latest'"),
        ("first_block", one_run(STORED), "post-hook"),
        ("by_time", one_run("", "{id: 1, updated_at: 2025-01-01}"), "updated_at"),
        (
            "by_time",
            one_run(f"{{id: 1, updated_at: {FEB}}}, {{id: 1, updated_at: {NOW}}}", STORED),
            "unique_key repeats",
        ),
    ],
)
def test_what_cannot_be_known_is_unsupported(folder, model, runs, words):
    status, message = judge(folder, model, runs, "{id: 1}")
    assert status == "unsupported", message
    assert words in message


def test_a_macro_that_writes_the_changes_is_refused_by_name(tmp_path):
    macro = "{% macro duckdb__snapshot_merge_sql(target, source, insert_cols) %}select 1{% endmacro %}"
    write_project(tmp_path, FILES | {"macros/own.sql": macro})
    status, message = judge(tmp_path, "by_time", one_run(STORED), "{id: 1}")
    assert status == "unsupported"
    assert "duckdb__snapshot_merge_sql" in message
