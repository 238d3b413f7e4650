"""The macros that models call: imports, the incremental filter and the seed swap."""

import json
import re

import pytest
from support.cli import results
from support.projects import write_project
from support.remote import RemoteError
from support.servers import ROOT

NUMBERS = "select 1 as n, 10 as m union all select 2, 20 union all select 3, 30"
TABLE = "{{ config(materialized='table') }}"


def numbers(project, model):
    return sorted(row["n"] for row in project.query(f"select n from {project.schema}.{model}"))


def test_imports_and_the_seed_swap(warehouse):
    project = warehouse.project(
        {
            "models/z_base.sql": TABLE + NUMBERS,
            "models/z_inline.sql": "{{ config(materialized='ephemeral') }}" + NUMBERS,
            "models/z_kept_v1.sql": "select 1 as n",
            "models/z_kept_v2.sql": "select 2 as n",
            "seeds/fixture.csv": "n\n9\n",
            "models/all.yml": """
                models: [{name: z_kept, versions: [{v: 1}, {v: 2}]}]
                sources:
                  - {name: shop, schema: "{{ target.schema }}", tables: [{name: order, identifier: z_base}]}
            """,
            "models/included.sql": """
                with {{ assay.include('z_base', 'WHERE n > 1 -- not the first') }}
                {{ assay.include_source('shop', source='order', where='n = 1') }}
                {{ assay.include_ref(source='z_kept', package='demo', version=1) }}
                {{ assay.include_ref('z_inline', 'n = 3', alias='Tens', columns='m as n', last=true) }}
                select n from z_base union all select * from Tens union all select n from z_kept
                union all select n
                from {{ adapter.quote('ORDER' if target.type == 'snowflake' else 'order') }}
            """,
            "models/imported.sql": """
                {{ assay.import(a=ref('z_inline'), b={'from': ref('z_base'), 'where': 'n = 2 -- one'}) }}
                select n from a union all select n from b
            """,
            "models/swapped.sql": "select n from {{ assay.custom_ref('z_base', 'fixture') }}",
        }
    )
    outcome = project.dbt("build")
    assert outcome.success, outcome.log
    parents = json.loads((project.folder / "target/manifest.json").read_text())["parent_map"]
    assert {"source.demo.shop.order", "model.demo.z_kept.v1"} < set(parents["model.demo.included"])
    assert parents["model.demo.swapped"] == ["model.demo.z_base"]
    assert numbers(project, "included") == [1, 1, 2, 3, 30]
    assert numbers(project, "imported") == [1, 2, 2, 3]
    assert numbers(project, "swapped") == [1, 2, 3]
    assert project.dbt("run", "-s", "swapped", "--vars", "assay_seed_tests: 'True'").success
    assert numbers(project, "swapped") == [9]


def test_a_recursive_import(warehouse):
    table = warehouse.table({"n": "int"}, [(1,)])
    rows = warehouse.query(
        f"{{{{ assay.import(first_row={table}, import_options={{'recursive': true}}) }}}},"
        " up as (select n from first_row union all select n + 1 from up where n < 3) select n from up"
    )
    assert sorted(row["n"] for row in rows) == [1, 2, 3]


def test_the_incremental_filter_over_two_runs(warehouse):
    calls = {
        "plain": "'log.n'",
        "late": "'n', lookback=1",
        "dated": "'seen', first_load='n > 2 -- recent', lookback='2 days'",
        "was_empty": "'n', first_load='n > 99'",
    }
    rows = [(n, f"2024-01-0{n} 00:00:00") for n in (1, 2, 3, 4)] + [(0, None)]
    log = warehouse.select({"n": "int", "seen": "timestamptz"}, rows)
    # BigQuery has no `append`, and a merge with no key appends.
    config = "{{ config(materialized='incremental') }}"
    project = warehouse.project(
        {
            f"models/{name}.sql": f"{config} select * from ({log}) as log "
            f"where n <= {{{{ var('upto') }}}} and {{{{ assay.incremental_filter({call}) }}}}"
            for name, call in calls.items()
        }
    )
    for upto in (3, 4):
        outcome = project.dbt("run", "--vars", f"upto: {upto}")
        assert outcome.success, outcome.log
    assert {name: numbers(project, name) for name in calls} == {
        "plain": [0, 1, 2, 3, 3, 4],
        "late": [0, 1, 2, 2, 3, 3, 4],
        "dated": [1, 2, 3, 3, 4],
        "was_empty": [0, 1, 2, 3, 4],
    }


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
def test_a_lookback_suits_each_type_of_time(warehouse, kind):
    day, earlier = (warehouse.literal(value, kind) for value in ("2024-03-08", "2024-03-01"))
    span = "{{ assay._filter_lookback({}, '1 Week') }}"
    assert warehouse.query(f"select 1 as n from (select 1 as x) as t where {earlier} = {day} - {span}") == [
        {"n": 1}
    ]


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        ("include_ref()", "model"),
        ("include_ref('a', wher='x')", "wher"),
        ("include_ref('a', source='b')", "source"),
        ("include_source('a')", "model"),
        ("include_source('a', 'b', wher='x')", "wher"),
        ("include_source('a', 'b', source='c')", "source"),
        ("import()", "name=relation"),
        ("import(a={'where': 'x'})", "a"),
        ("import(a={'from': 't', 'filter': 'x'})", "filter"),
        ("import(a='t', import_options={'recursive': 'no'})", "recursive"),
        ("import(a='t', import_options={'other': 1})", "import_options"),
        ("incremental_filter('date(a)')", "column"),
        ("incremental_filter('a', lookback=-1)", "lookback"),
        ("incremental_filter('a', first_load=false)", "first_load"),
        ("custom_ref('a')", "test_input"),
    ],
)
def test_a_wrong_call(warehouse, call, argument):
    with pytest.raises(
        RemoteError, match=rf"assay\.{call.split('(')[0]}: .*`{re.escape(argument)}`.*For example"
    ):
        warehouse.home.render(f"{{{{ assay.{call} }}}}")


@pytest.mark.parametrize("adapter", ["duckdb", "postgres"])
def test_models_run_under_assay_test(tmp_path, adapter):
    files = {
        "packages.yml": "packages: [{local: dbt_packages/assay}]",
        "models/events.sql": "select 1 as n, cast('2024-01-01' as timestamp) as seen",
        "models/included.sql": """
            {{ config(snowflake_warehouse=assay.set_warehouse('M')) }}
            with {{ assay.include(source='events', where_statement='where n > 1', last=true) }}
            select n from events
        """,
        "models/recent.sql": """
            {{ config(materialized='incremental') }}
            {{ assay.import(log=assay.custom_ref('events', 'fixture')) }}
            select * from log where {{ assay.incremental_filter('seen', lookback='1 day') }}
        """,
        "models/tests.yml": """
            unit_tests:
              - name: filters
                model: included
                given: [{input: ref('events'), rows: [{n: 1}, {n: 2}]}]
                expect: {rows: [{n: 2}]}
              - name: looks_back
                model: recent
                overrides: {macros: {is_incremental: true}}
                given:
                  - {input: ref('events'), rows: [{n: 1, seen: 2024-01-01}, {n: 2, seen: 2024-01-02}]}
                  - {input: this, rows: [{n: 3, seen: 2024-01-03}]}
                expect: {rows: [{n: 2}]}
        """,
    }
    write_project(tmp_path, files, adapter)
    (tmp_path / "dbt_packages").mkdir()
    (tmp_path / "dbt_packages/assay").symlink_to(ROOT / "packages/assay")
    found = results(tmp_path)
    assert [each["status"] for each in found.values()] == ["pass", "pass"], found
