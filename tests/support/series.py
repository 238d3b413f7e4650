"""Compares series of runs with real dbt. One project holds every node, so one `dbt` serves them all."""

import json

from support import cli
from support.servers import LOCAL


def random_series(random, runs, new_row):
    """A source's rows at each run. `new_row(random, run)` makes one; rows come, change and go."""
    rows, series = [], []
    for run in range(runs):
        rows = [row for row in rows if random.random() < 0.7]
        rows += [new_row(random, run) for _ in range(random.randint(0 if run else 2, 3))]
        series.append(rows)
    return series


def disagreements(warehouse, files, columns, series, command="run", clocks=(), event_time=None):
    """The messages of the tests that do not pass, if each expects what dbt left after each run.

    `series` has, by node, its source's rows at each run. The node reads `source('raw', '<node>_in')`.
    `columns` are those of every source, with keys of `warehouse.TYPES`.
    `clocks` are for snapshots: dbt gets each as the var `clock`, and the sources declare their types,
    which dbt_scd_id rests on. Only the last table is compared, since it holds all the history.
    With `event_time`, a column of each source, dbt cuts batches by `clocks`, and each table is compared.
    """
    project = warehouse.project(files, packages=())
    declared = [
        {"name": name, "data_type": warehouse.type_name(kind)} for name, kind in columns.items() if clocks
    ]
    tables = [
        {"name": f"{name}_in", "columns": declared, "config": {"event_time": event_time}} for name in series
    ]
    sources = {"sources": [{"name": "raw", "schema": project.schema, "tables": tables}]}
    project.write({"models/raw.yml": json.dumps(sources)})
    project.execute(f"create schema if not exists {project.schema}")
    tests = []
    for count in range(1, len(next(iter(series.values()))) + 1):
        for name, rows in series.items():
            table = f"{project.schema}.{name}_in"
            select = warehouse.select(columns, rows[count - 1])
            project.execute(f"drop table if exists {table}")
            project.execute(f"create table {table} as {select}")
        if event_time:
            project.start_batches_at(clocks[count - 1])
        outcome = project.dbt(
            command,
            *(["--vars", json.dumps({"clock": clocks[count - 1]})] if clocks and not event_time else []),
        )
        assert outcome.success, outcome.log
        if count < len(clocks) and not event_time:
            continue
        for name, rows in series.items():
            given = [[dict(zip(columns, row, strict=True)) for row in run] for run in rows[:count]]
            runs = [{"given": [{"input": f"source('raw', '{name}_in')", "rows": each}]} for each in given]
            for run, now in zip(runs, clocks, strict=False):
                run["now"] = now
            tests.append(
                {
                    "name": f"{name}_after_{count}",
                    "model": name,
                    "runs": runs,
                    "expect": {"rows": project.query(f"select * from {project.schema}.{name}")},
                }
            )
    project.write({"assay_tests/series.yml": json.dumps({"unit_tests": tests}, default=str, indent=1)})
    is_local = warehouse.name in LOCAL  # any other adapter is in an environment of its own
    results = cli.results(
        project.folder, *([] if is_local else ["--manifest", project.folder / "target/manifest.json"])
    )
    assert len(results) == len(tests)
    return {name: result["message"] for name, result in results.items() if result["status"] != "pass"}
