"""Random series of runs leave the table that real dbt leaves, under each incremental strategy."""

import os
from datetime import datetime, timedelta
from random import Random

import pytest
from support.series import disagreements, random_series

COLUMNS = {"id": "int", "kind": "text", "seen": "timestamp", "amount": "int"}
SEEDS = range(int(os.environ.get("ASSAY_FUZZ", "1")))
START = datetime(2024, 1, 30)
EVERY = "select * from {source}"
ONE_EACH = "select id, max(kind) as kind, max(seen) as seen, max(amount) as amount from {source} group by id"
COUNTED = "select 0 as id, count(*) as amount, min(seen) as seen from {source}"
BY_BATCH = "select *, '{{{{ model.batch.id if model.batch }}}}' as batch from {source}"
UNFILTERED = "select * from {source_as_it_is}"
DELETE, MERGE = {"incremental_strategy": "delete+insert"}, {"incremental_strategy": "merge"}
BATCHED = {"incremental_strategy": "microbatch", "event_time": "seen", "begin": "2024-01-28"}

ON_BOTH = {
    "appended": (EVERY, {"incremental_strategy": "append", "unique_key": "id"}),
    "two_keys": (EVERY, DELETE | {"unique_key": ["id", "kind"]}),
    "keys_in_one_text": (EVERY, DELETE | {"unique_key": "id, kind"}),
    "key_expression": (EVERY, DELETE | {"unique_key": "coalesce(id, 0) % 2"}),
    "deleted_if": (EVERY, DELETE | {"unique_key": "id", "predicates": ["amount > 6 or kind = 'a'"]}),
    "merged": (ONE_EACH, MERGE | {"unique_key": "id", "merge_exclude_columns": ["kind"]}),
    "merged_if": (
        ONE_EACH,
        MERGE
        | {
            "unique_key": ["id"],
            "incremental_predicates": ["DBT_INTERNAL_DEST.amount < DBT_INTERNAL_SOURCE.amount or 1 = 0"],
        },
    ),
}
OWN = {
    "duckdb": {
        "target_named": (
            EVERY,
            DELETE | {"unique_key": ["id"], "incremental_predicates": ["DBT_INCREMENTAL_TARGET.amount > 3"]},
        ),
        "daily": (EVERY, BATCHED | {"batch_size": "day"}),
        "monthly": (ONE_EACH, BATCHED | {"batch_size": "month", "lookback": 0, "predicates": ["amount > 2"]}),
        "hourly": (EVERY, BATCHED | {"batch_size": "hour", "begin": "2024-01-29 23:30:00", "lookback": 2}),
        "counted": (COUNTED, BATCHED | {"batch_size": "day", "lookback": 0}),
        "by_batch": (BY_BATCH, BATCHED | {"batch_size": "year", "begin": "2023-06-01"}),
        "unfiltered": (UNFILTERED, BATCHED | {"batch_size": "day", "begin": "2024-01-30", "lookback": 0}),
    },
    "postgres": {
        "target_named": (
            EVERY,
            DELETE | {"unique_key": ["id"], "incremental_predicates": ["DBT_INTERNAL_DEST.amount > 3"]},
        ),
        "daily": (ONE_EACH, BATCHED | {"batch_size": "day", "unique_key": "id", "begin": "2024-01-24"}),
        "monthly": (ONE_EACH, BATCHED | {"batch_size": "month", "unique_key": ["id"], "lookback": 0}),
        "counted": (COUNTED, BATCHED | {"batch_size": "day", "unique_key": "id", "lookback": 2}),
    },
}
OVERWRITE = {"incremental_strategy": "insert_overwrite"}
ON_SPARK = {
    "whole": (EVERY, OVERWRITE),
    "by_kind": (EVERY, OVERWRITE | {"partition_by": "kind"}),
    "by_two": (EVERY, OVERWRITE | {"partition_by": ["kind", "id"]}),
}


def new_row(random, run):
    seen = START + timedelta(days=run, hours=random.choice([-48, -24, -13, -1, 0, 0, 1, 24]))
    seen = seen if random.random() < 0.9 else None
    return random.choice([1, 2, 3, None]), random.choice(["a", "b", None]), seen, random.randrange(10)


def compared(warehouse, models, seed, runs):
    random, files = Random(seed), {}
    for name, (sql, config) in models.items():
        source = f"source('raw', '{name}_in')"
        body = sql.format(source=f"{{{{ {source} }}}}", source_as_it_is=f"{{{{ {source}.render() }}}}")
        files[f"models/{name}.sql"] = f"{{{{ config({config | {'materialized': 'incremental'}}) }}}}\n{body}"
    files["assay.yml"] = "time_zone: UTC"
    series = {name: random_series(random, runs, new_row) for name in models}
    clocks = [str(START + timedelta(days=run, minutes=random.choice([0, 30, 90]))) for run in range(runs)]
    return disagreements(warehouse, files, COLUMNS, series, clocks=clocks, event_time="seen")


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_each_strategy(local_warehouse, seed):
    assert compared(local_warehouse, ON_BOTH | OWN[local_warehouse.name], seed, 4) == {}


@pytest.mark.oracle
@pytest.mark.parametrize("warehouse", ["spark"], indirect=True)
def test_insert_overwrite_on_spark(warehouse):
    assert compared(warehouse, ON_SPARK, 0, 3) == {}
