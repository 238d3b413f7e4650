"""Snapshots, data tests, documented columns and configs."""

import json
import textwrap
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support import cli
from support.projects import load, write_files, write_project

from assay.dry_run.configs import stale_configs
from assay.dry_run.documented import stale_columns
from assay.engine.base import Limits
from assay.project.data_tests import data_test_nodes
from assay.project.places import Places
from assay.render.no_warehouse import NoWarehouse
from assay.render.renderer import Renderer
from assay.sql.tables import KnownColumn, Schema
from assay.warehouses import warehouse_for

ORDERS = "select 1 as id, 2 as customer_id, 3 as amount, 'new' as status, current_date as updated_on"
FILES = {
    "dbt_project.yml": """
        name: demo
        profile: demo
        models:
          demo:
            +indexes: [{columns: [in_no_view]}]
        """,
    "models/orders.sql": ORDERS,
    "models/customers.sql": 'select 1 as customer_key, 2 as "Rank"',
    "models/passed_on.sql": "select * from {{ source('raw', 'events') }}",
    "models/altered.sql": """
        {{ config(post_hook='alter table {{ this }} add column later int') }}
        select 1 as id
        """,
    "models/growing.sql": """
        {{ config(
            materialized='incremental',
            unique_key=[
                'id',
                'status',
            ],
            indexes=[{'columns': ['(amount + 1)']}],
        ) }}
        select * from {{ ref('orders') }}
        """,
    "models/switched_off.sql": "{{ config(enabled=false) }} select 1 as id",
    "tests/of_switched_off.sql": "select gone from {{ ref('switched_off') }}",
    "models/idle.sql": "{{ config(unique_key='status') }} select * from {{ ref('orders') }}",
    "models/schema.yml": """
        sources:
          - name: raw
            tables:
              - name: events
                columns: [{name: id, data_tests: [{not_null: {config: {where: "kind = 'a'"}}}]}]
        models:
          - name: orders
            data_tests:
              - is_paid
            columns:
              - name: ID
                data_tests: [unique, not_null]
              - name: id || status
                data_tests: [unique]
              - name: customer_id
                data_tests:
                  - not_null
                  - relationships:
                      arguments:
                        to: ref('customers')
                        field: customer_key
                  - at_least:
                      arguments: {least: "{{ var('least', '4') | as_number }}"}
                      config:
                        where: updated_on is not null
          - name: customers
            columns:
              - {name: Rank, quote: true, data_tests: [not_null]}
          - name: passed_on
            columns: [{name: anything, data_tests: [not_null]}]
          - name: switched_off
            columns: [{name: gone, data_tests: [not_null]}]
          - name: altered
            columns: [{name: later, data_tests: [not_null]}]
        seeds:
          - name: kinds
            columns:
              - name: kind
                data_tests: [unique]
        """,
    "seeds/kinds.csv": "kind\nbig\n",
    "macros/tests.sql": """
        {% test at_least(model, column_name, least) %}
        select * from {{ model }} where {{ column_name }} < {{ least + 1 }}
        {% endtest %}
        {% test is_paid(model) %}
        select * from {{ model }} where amount = 0
        {% endtest %}
        """,
    "tests/no_refunds.sql": "select id, id\nfrom {{ ref('orders') }}\nwhere amount < 0",
    "snapshots/blocks.sql": """
        {% snapshot by_check %}
        {{ config(unique_key="id || '-' || customer_id", strategy='check', check_cols=['status']) }}
        select * from {{ ref('orders') }}
        {% endsnapshot %}
        {% snapshot by_columns %}
        {{ config(unique_key='id', strategy='check', check_cols='all') }}
        select id, amount from {{ ref('orders') }}
        {% endsnapshot %}
        """,
    "snapshots/listed.yml": """
        snapshots:
          - name: by_time
            relation: ref('orders')
            config:
              unique_key: id
              strategy: timestamp
              updated_at: updated_on
            columns: [{name: dbt_valid_to}, {name: dbt_scd_id, data_tests: [unique]}]
        """,
}


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def parsed(request, tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("beyond"), FILES, request.param)


@pytest.fixture
def project(parsed):
    (parsed / "assay-baseline.json").unlink(missing_ok=True)
    return write_files(parsed, FILES)


def dry_run(project, *arguments):
    outcome = cli.run(project, "dry-run", "--format", "json", *arguments)
    results = json.loads(outcome.stdout)["results"]
    assert outcome.exit_code == any(each["status"] != "pass" and not each["in_baseline"] for each in results)
    return results


def rename(project, path, old, new):
    write_files(project, {path: textwrap.dedent(FILES[path]).replace(old, new)})


def broken_lines(project, results):
    """The text of each line that an error points at."""
    assert {each["status"] for each in results} <= {"pass", "error"}
    problems = [problem for each in results for problem in each["problems"]]
    return sorted((project / p["path"]).read_text().splitlines()[p["line"] - 1].strip() for p in problems)


def test_a_sound_project_has_no_alarm(project):
    results = dry_run(project)
    assert [each for each in results if each["status"] != "pass" or each["warnings"]] == []
    kinds = [each["resource_type"] for each in results]
    assert {kind: kinds.count(kind) for kind in kinds} == {"model": 6, "snapshot": 3, "test": 14}


@pytest.mark.parametrize(
    ("path", "name", "lines"),
    [
        (
            "models/orders.sql",
            "amount",
            [
                "indexes=[{'columns': ['(amount + 1)']}],",
                "select * from {{ model }} where amount = 0",
                "select id, amount from {{ ref('orders') }}",
                "where amount < 0",
            ],
        ),
        ("models/orders.sql", "updated_on", ["updated_at: updated_on", "where: updated_on is not null"]),
        ("models/customers.sql", "customer_key", ["field: customer_key"]),
        ("seeds/kinds.csv", "kind", ["- name: kind"] * 2),
    ],
)
def test_a_renamed_column_fails_at_each_line_that_names_it(project, path, name, lines):
    rename(project, path, name, f"{name}_2")
    results = dry_run(project)
    assert broken_lines(project, results) == lines
    assert all(f"{name}_2" in each["message"] for each in results if each["problems"])


def test_a_config_that_dbt_does_not_use_is_only_a_warning(project):
    rename(project, "models/orders.sql", "status", "state")
    results = {each["model"]: each for each in dry_run(project)}
    assert results["idle"]["status"] == "pass"
    assert "unique_key names 'status'" in results["idle"]["warnings"][0]["message"].lower()
    assert (results["growing"]["path"], results["growing"]["line"]) == ("models/growing.sql", 5)
    assert results["by_check"]["message"].startswith("check_cols names 'status'")
    assert [name for name, each in results.items() if each["path"].endswith(".yml") and each["problems"]] == [
        "unique_orders_id_status"
    ]


def test_a_model_brings_its_tests_and_the_baseline_accepts_them(project):
    def names(*arguments):
        return sorted(each["model"].partition("_")[0] for each in dry_run(project, *arguments))

    assert names("-s", "customers") == ["customers", "not", "relationships"]
    assert names("-s", "customers", "--exclude", "test_name:not_null") == ["customers", "relationships"]
    assert names("-s", "orders,test_type:singular") == ["no"]
    rename(project, "models/orders.sql", "customer_id", "buyer_id")
    assert sum(each["status"] == "error" for each in dry_run(project, "--write-baseline")) == 5
    assert "stale" not in cli.run(project, "dry-run", "--format", "json", "-s", "customers").stdout


def test_a_generic_test_renders_with_its_arguments_and_its_filter(project):
    loaded = load(project)
    (test,) = (node for node in data_test_nodes(loaded) if node.name.startswith("at_least"))
    sql = " ".join(Renderer(loaded).render(test, NoWarehouse()).sql.split())
    assert sql.endswith('"orders" where updated_on is not null) dbt_subquery where customer_id < 5')


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        ("Buyer.Address.city", None),
        ("buyer.address.town", "town"),
        ("lines.sku", None),
        ("lines[].skew", "skew"),
        ("payload.any.key", None),
        ("_PARTITIONTIME", None),
        ("seller.name", "seller"),
    ],
)
def test_a_documented_path_follows_structs_and_arrays(project, name, missing):
    dialect, loaded = warehouse_for("bigquery").dialect, load(project)
    types = {"buyer": "struct<address struct<city string>>", "lines": "array<struct<sku int64>>"}
    columns = [
        KnownColumn(key, dialect.parse_type(text)) for key, text in (types | {"payload": "json"}).items()
    ]
    node = loaded.nodes["model.demo.orders"]
    node = replace(node, entry={**node.entry, "columns": {name: {"name": name}}})
    found = stale_columns(node, Schema(tuple(columns), is_open=False), dialect, Places(loaded))
    assert [problem.message.split("'")[1] for problem in found] == [missing] * bool(missing)


@pytest.mark.parametrize(
    ("adapter", "config", "missing"),
    [
        ("bigquery", {"partition_by": {"field": "gone"}, "cluster_by": ["id", "lost"]}, ["gone", "lost"]),
        ("snowflake", {"cluster_by": ["date_trunc(day, made)", "id, to_date(gone)"]}, ["gone"]),
        ("snowflake", {"unique_key": '"id"'}, ["id"]),
        ("postgres", {"indexes": [{"columns": ["id desc", "gone gin_trgm_ops"]}]}, ["gone"]),
        ("redshift", {"dist": "EVEN", "sort": ["made", "gone"]}, ["gone"]),
        ("databricks", {"liquid_clustered_by": "gone", "partition_by": ["days(made)"]}, ["gone"]),
        ("athena", {"partitioned_by": ["bucket(id, 5)", "day(gone)"]}, ["gone"]),
        ("athena", {"bucketed_by": ["gone"]}, ["gone"]),
        ("athena", {"bucketed_by": ["gone"], "table_type": "iceberg"}, []),
        ("databricks", {"zorder": "gone", "clustered_by": "lost", "buckets": 2}, ["lost", "gone"]),
        ("databricks", {"zorder": "gone", "clustered_by": "lost", "liquid_clustered_by": "id"}, []),
        ("trino", {"properties": {"sorted_by": "ARRAY['made DESC NULLS FIRST', 'gone ASC']"}}, ["gone"]),
        ("trino", {"properties": {"partitioning": "ARRAY['day(made)', 'gone']"}}, ["gone"]),
        ("bigquery", {"incremental_predicates": ["DBT_INTERNAL_DEST.gone > 1"]}, ["gone"]),
        ("bigquery", {"merge_update_columns": ["gone"], "merge_exclude_columns": ["MADE"]}, ["gone"]),
    ],
)
def test_each_adapter_has_its_own_configs(playground, adapter, config, missing):
    loaded, warehouse = load(playground.folder), warehouse_for(adapter)
    loaded = replace(loaded, target=SimpleNamespace(warehouse=warehouse))
    engine = warehouse.local_engine(Limits(), ("db", "s"), {})
    node = next(node for node in loaded.nodes.values() if node.name == "subject")
    node = replace(node, config={"materialized": "incremental", **config})
    schema = Schema(tuple(KnownColumn(engine.dialect.fold(name), None) for name in ("id", "made")), False)
    found = stale_configs(loaded, node, schema, engine, Places(loaded))
    assert [(each.message.split("'")[1].lower(), each.is_error) for each in found] == [
        (n, True) for n in missing
    ]


def test_a_test_may_select_no_columns_only_on_postgres(project):
    write_files(project, {"tests/no_refunds.sql": "select\nfrom {{ ref('orders') }}\nwhere amount < 0"})
    (result,) = dry_run(project, "-s", "no_refunds")
    assert (result["status"] == "pass") == ("postgres" in (project / "profiles.yml").read_text())


@pytest.mark.parametrize(("model", "status"), [("orders", "error"), ("passed_on", "unsupported")])
def test_a_macro_that_misses_a_column_of_an_open_table_is_no_error(project, model, status):
    sql = """
        {% set relation = ref('MODEL') %}
        {% if execute and 'gone' not in adapter.get_columns_in_relation(relation) | map(attribute='name') %}
          {{ exceptions.raise_compiler_error('no such column') }}
        {% endif %}
        select 1 as one
        """
    write_files(project, {"tests/no_refunds.sql": sql.replace("MODEL", model)})
    assert [each["status"] for each in dry_run(project, "-s", "no_refunds")] == [status]
