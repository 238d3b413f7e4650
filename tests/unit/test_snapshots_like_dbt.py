"""Seeded series of snapshots leave the tables that real dbt leaves, with the same dbt_scd_id."""

import json
from datetime import datetime
from itertools import product
from random import Random

import pytest
from support.series import disagreements

COLUMNS = {"id": "int", "shop": "text", "plan": "text", "seats": "int", "updated_at": "timestamp"}
CLOCKS = [f"2024-01-{day:02} 18:30:00" for day in range(2, 6)]
STRATEGIES = [
    {"strategy": "timestamp", "updated_at": "updated_at"},
    {"strategy": "check", "check_cols": ["plan"]},
    {"strategy": "check", "check_cols": "all", "updated_at": "updated_at"},
]
DELETES = [
    {},
    {"invalidate_hard_deletes": True},
    {"hard_deletes": "invalidate"},
    {"hard_deletes": "new_record"},
]
KEYS = ["id", ["id", "shop"], "shop || '-' || cast(id as text)"]
RENAMED = {"dbt_valid_to": "ended_at", "dbt_scd_id": "version_id", "dbt_is_deleted": "is_gone"}
EXTRAS = [
    {},
    {"dbt_valid_to_current": "cast('9999-12-31' as timestamp)"},
    {"snapshot_meta_column_names": RENAMED},
]
CLOCK = """
    {% macro snapshot_get_time() -%}
      {%- if var('clock', none) -%} cast('{{ var("clock") }}' as timestamp)
      {%- else -%} {{ adapter.dispatch('snapshot_get_time', 'dbt')() }} {%- endif -%}
    {%- endmacro %}
    """


def changing_rows(random):
    """Rows change with and without a new time, go, and come back. A key may be NULL, or come twice."""
    known, series = {}, []
    for run in range(len(CLOCKS)):
        rows = []
        for key in [(1, "a"), (2, "a"), (3, "b"), (4, None), (None, "a")]:
            if key not in known or random.random() < 0.5:
                is_touched = key not in known or random.random() < 0.7
                time = datetime(2024, 1, 2 + run, random.randint(0, 12)) if is_touched else known[key][-1]
                known[key] = (*key, random.choice(["free", "pro", None]), random.randint(1, 2), time)
            rows += [known[key]] * random.choices([0, 1, 2], [3, 8, 1])[0]
        series.append(rows)
    return series


@pytest.mark.slow
def test_snapshots_leave_what_dbt_leaves(local_warehouse):
    random, series, in_yaml, blocks = Random(20), {}, [], ""
    for number, (strategy, deletes) in enumerate(product(STRATEGIES, DELETES)):
        name, source = f"s{number}", f"source('raw', 's{number}_in')"
        key, extras = KEYS[number % 3], EXTRAS[(number + number // 3) % 3]
        config = {"unique_key": key, **strategy, **deletes, **extras}
        series[name] = changing_rows(random)
        if random.random() < 0.5:
            in_yaml.append({"name": name, "relation": source, "config": config})
        else:
            settings = ", ".join(f"{key}={value!r}" for key, value in config.items())
            query = f"{{{{ config({settings}) }}}} select * from {{{{ {source} }}}}"
            blocks += f"{{% snapshot {name} %}}\n{query}\n{{% endsnapshot %}}\n"
    files = {
        "snapshots/all.yml": json.dumps({"snapshots": in_yaml}),
        "snapshots/all.sql": blocks,
        "macros/clock.sql": CLOCK,
    }
    assert disagreements(local_warehouse, files, COLUMNS, series, "snapshot", CLOCKS) == {}
