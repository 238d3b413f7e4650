"""Seeded series of runs leave the tables that real dbt leaves."""

from datetime import date
from itertools import product
from random import Random

import pytest
from support.series import disagreements, random_series

COLUMNS = {"id": "int", "kind": "text", "amount": "int", "day": "date"}
CONFIGS = [
    "incremental_strategy='append'",
    "incremental_strategy='delete+insert', unique_key='id'",
    "incremental_strategy='delete+insert', unique_key=['id', 'kind']",
    "incremental_strategy='merge', unique_key='id'",
    "incremental_strategy='merge', unique_key=['id', 'kind'], merge_update_columns=['amount']",
]
QUERIES = [
    """select id, max(kind) as kind, sum(amount) as amount, max(day) as day from SOURCE
    {% if is_incremental() %} where day >= (select max(day) from {{ this }}) {% endif %} group by id""",
    # A later run selects more digits than the table keeps.
    """select id, kind, {% if is_incremental() %} cast(sum(amount) * 0.37 as numeric(12, 2))
    {% else %} cast(sum(amount) as numeric(12, 1)) {% endif %} as amount
    from SOURCE where kind = 'a' group by id, kind""",
]


def new_row(random, run):
    key = random.choice([1, 2, 3, 4, None])
    return key, random.choice("aab"), random.randint(1, 99), date(2024, 1, 3 + run - random.randint(0, 2))


@pytest.mark.slow
def test_each_run_leaves_what_dbt_leaves(local_warehouse):
    random, files, series = Random(20), {}, {}
    for number, (config, query) in enumerate(product(CONFIGS, QUERIES)):
        sql = query.replace("SOURCE", f"{{{{ source('raw', 'm{number}_in') }}}}")
        files[f"models/m{number}.sql"] = f"{{{{ config(materialized='incremental', {config}) }}}}\n{sql}"
        series[f"m{number}"] = random_series(random, 4, new_row)
    assert disagreements(local_warehouse, files, COLUMNS, series) == {}
