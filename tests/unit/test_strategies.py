"""Each adapter's incremental strategies. Expected rows are worked out from the SQL of its macros."""

import json

import pytest

SELECT = "select id, day, note from {{ source('raw', 'events') }}"
STORED = [(1, "2024-01-31", "a"), (2, "2024-02-01", "b"), (3, "2024-02-02", "c"), (None, None, "d")]
NEW = [(1, "2024-02-02", "W"), (12, "2024-02-03", "X"), (None, None, "Y")]
BY_DAY = {"field": "day", "data_type": "date", "granularity": "day"}
BY_TENS = {"field": "id", "data_type": "int64", "range": {"start": 2, "end": 20, "interval": 10}}
BATCHES = {"event_time": "day", "batch_size": "day", "begin": "2020-01-01T00:00:00"}
ICEBERG = {"table_type": "iceberg", "unique_key": "id"}
TRUTHY = {"flags": {"enable_truthy_nulls_equals_macro": True}}
RECENT = {"incremental_predicates": ["DBT_INTERNAL_DEST.day >= current_date - 1"]}


def given(name, rows):
    return {"input": name, "rows": [dict(zip(("id", "day", "note"), row, strict=True)) for row in rows]}


@pytest.fixture
def judge(playground):
    def run(adapter, strategy, notes, sql=SELECT, new=NEW, test=None, flags=None, **config):
        manifest = json.loads(playground.options[1].read_text())
        config |= {"materialized": "incremental", "incremental_strategy": strategy}
        manifest["nodes"]["model.demo.subject"]["config"] |= config
        events = manifest["sources"]["source.demo.raw.events"]
        events["config"]["event_time"] = "day"
        types = {
            "id": "bigint",
            "day": "date",
            "note": "string" if adapter in ("bigquery", "spark", "databricks") else "varchar",
        }
        events["columns"] = {name: {"name": name, "data_type": type_} for name, type_ in types.items()}
        case = {
            "name": "it",
            "model": "subject",
            "table_after_run": True,
            "now": "2024-02-03 12:00:00",
            "given": [given("this", STORED), given("source('raw', 'events')", new)],
            "expect": {"rows": [{"note": note} for note in notes]},
        } | (test or {})
        playground.write(
            {
                "edited.json": json.dumps(manifest),
                "dbt_project.yml": json.dumps({"name": "demo", "profile": "demo", "flags": flags or {}}),
                "assay.yml": "time_zone: UTC",
                "models/subject.sql": sql,
                "assay_tests/t.yml": json.dumps({"unit_tests": [{k: v for k, v in case.items() if v}]}),
            }
        )
        playground.options = ("--manifest", playground.folder / "edited.json", "--adapter", adapter)
        result = playground.results()["it"]
        return result["status"], result["message"] or ""

    return run


@pytest.mark.parametrize(
    ("adapter", "strategy", "config", "notes"),
    [
        ("bigquery", "insert_overwrite", {"partition_by": BY_DAY, "unique_key": "id", **RECENT}, "abdWXY"),
        ("bigquery", "insert_overwrite", {"partition_by": BY_DAY | {"granularity": "MONTH"}}, "adWXY"),
        ("bigquery", "insert_overwrite", {"partition_by": BY_TENS}, "dWXY"),
        (
            "bigquery",
            "insert_overwrite",
            {"partition_by": BY_DAY, "partitions": ["current_date - 2"]},
            "acdWXY",
        ),
        (
            "bigquery",
            "insert_overwrite",
            {
                "partition_by": BY_DAY | {"copy_partitions": True},
                "partitions": ["'2024-01-31'", "'2024-02-03'"],
            },
            "bcdX",
        ),
        ("bigquery", "merge", {"unique_key": "id", **RECENT}, "abcdWXY"),
        ("bigquery", "merge", {"unique_key": "id", **TRUTHY}, "bcWXY"),
        ("bigquery", "merge", {"unique_key": ["id"], **TRUTHY}, "bcdWXY"),
        ("bigquery", "microbatch", {"partition_by": BY_DAY, **BATCHES, "lookback": 2}, "abdWX"),
        ("snowflake", "insert_overwrite", {}, "WXY"),
        ("snowflake", "insert_overwrite", {"overwrite_columns": ["id"]}, [None] * 3),
        ("snowflake", "delete+insert", {"unique_key": "mod(id, 10)"}, "cdWXY"),
        (
            "snowflake",
            "merge",
            {"unique_key": "id", "predicates": ["dbt_internal_source.note = 'W'"]},
            "bcdWXY",
        ),
        ("snowflake", "microbatch", BATCHES | {"lookback": 2}, "adWX"),
        ("snowflake", "microbatch", BATCHES | {"lookback": 400}, "dWX"),
        ("redshift", "microbatch", BATCHES | {"lookback": 0}, "abcdX"),
        ("redshift", "merge", {"unique_key": "id", **TRUTHY}, "bcdWXY"),
        ("trino", "microbatch", BATCHES, "abdWX"),
        ("trino", "delete+insert", {"unique_key": "id", "predicates": ["id > 1 or note = 'c'"]}, "abdWXY"),
        ("spark", "insert_overwrite", {"partition_by": "day"}, "abWXY"),
        ("spark", "merge", {"unique_key": "id", "file_format": "delta"}, "bcdWXY"),
        ("spark", "microbatch", {"partition_by": ["day"], **BATCHES, "lookback": 2}, "abdWX"),
        ("databricks", "merge", {"unique_key": "id"}, "bcWXY"),
        (
            "databricks",
            "merge",
            {"unique_key": "id", "target_alias": "t", "predicates": ["t.id > 0"]},
            "bcdWXY",
        ),
        ("databricks", "delete+insert", {"unique_key": ["id", "day"]}, "abcWXY"),
        ("databricks", "insert_overwrite", {}, "WXY"),
        (
            "databricks",
            "replace_where",
            {"incremental_predicates": "day > '2024-01-31' or id is null"},
            "aWXY",
        ),
        ("databricks", "microbatch", BATCHES | {"lookback": 2}, "adWX"),
        ("athena", None, {}, "abcdWXY"),
        ("athena", "merge", ICEBERG | {"incremental_predicates": ["target.id < src.id"]}, "abcdWXY"),
        ("athena", "microbatch", ICEBERG | BATCHES, "bcdWX"),
        ("athena", "microbatch", {"partitioned_by": ["day"], **BATCHES}, "abdWX"),
    ],
)
def test_the_rows_that_a_strategy_leaves(judge, adapter, strategy, config, notes):
    assert judge(adapter, strategy, notes, **config) == ("pass", "")


@pytest.mark.parametrize(
    ("adapter", "strategy", "config", "status", "words"),
    [
        ("postgres", "insert_overwrite", {}, "unsupported", "it follows append, merge"),
        ("postgres", "microbatch", BATCHES, "error", "needs 'unique_key'"),
        ("postgres", "merge", {"unique_key": "id", "predicates": "id > 1"}, "error", "must be a list"),
        ("postgres", "merge", {"unique_key": "id", "predicates": ["id > 1"]}, "error", "ambiguous"),
        ("postgres", "merge", {"unique_key": "id", "new": NEW * 2}, "error", "more than one new row"),
        ("duckdb", "microbatch", BATCHES | {"test": {"now": None}}, "error", "Add 'now'"),
        ("bigquery", "insert_overwrite", {}, "error", "needs 'partition_by'"),
        (
            "bigquery",
            "insert_overwrite",
            {"partition_by": BY_DAY | {"copy_partitions": True}},
            "error",
            "NULL",
        ),
        ("bigquery", "microbatch", BATCHES | {"partition_by": {"field": "day"}}, "error", "granularity"),
        ("databricks", "replace_where", {"predicates": ["id > 0"]}, "error", "does not meet"),
        ("databricks", "delete+insert", {"unique_key": "id"}, "unsupported", "runtime"),
        ("spark", "insert_overwrite", {"partition_by": "days(day)"}, "unsupported", "expression"),
        ("athena", None, {"partitioned_by": ["day"]}, "unsupported", "NULL"),
        ("athena", "merge", ICEBERG | {"delete_condition": "src.id = 1"}, "unsupported", "delete_condition"),
    ],
)
def test_what_is_refused(judge, adapter, strategy, config, status, words):
    found, message = judge(adapter, strategy, "", **config)
    assert (found, words in message) == (status, True), message


def test_a_predicate_follows_the_vars_of_the_test(judge):
    sql = """{{ config(incremental_predicates=["DBT_INTERNAL_DEST.id >= " ~ var('least', 0)]) }}""" + SELECT
    config = {"unique_key": "id", "incremental_predicates": ["DBT_INTERNAL_DEST.id >= 0"]}
    test = {"overrides": {"vars": {"least": 2}}}
    assert judge("bigquery", "merge", "abcdWXY", sql, test=test, **config) == ("pass", "")


def test_a_first_run_starts_at_begin_and_skips_empty_batches(judge):
    first = {"overrides": {"macros": {"is_incremental": False}}}
    new = [(5, "2019-12-31", "U"), (6, "2021-05-05", "V"), *NEW, (7, "2024-02-04", "Z")]
    first["given"] = [given("source('raw', 'events')", new)]
    assert judge("duckdb", "microbatch", "VWX", test=first, **BATCHES) == ("pass", "")


def test_a_model_that_gives_rows_for_empty_batches_runs_each(judge):
    sql = "select count(*) as id, max(day) as day, 'N' as note from {{ source('raw', 'events') }}"
    assert judge("snowflake", "microbatch", "dNNNNNN", sql, **BATCHES, lookback=5) == ("pass", "")
