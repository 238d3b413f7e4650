"""Times the log macros against plain SQL, in CPU seconds. Usage: logs.py [SHARE_OF_FULL_SIZE [REPEATS]]"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import psycopg2
from timing import Sample, alternate, at_most, time_command

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.projects import write_files
from support.servers import ROOT, SERVERS

ROWS = {"duckdb": 10_000_000, "postgres": 1_000_000}
SCD = "assay.log_to_scd(source('raw', 'log'), 'id', 'event_id', 'updated_at', 'event_id, updated_at'"
FILES = {
    "dbt_project.yml": "name: demo\nprofile: demo",
    "models/sources.yml": "sources: [{name: raw, schema: bench, tables: [{name: log}]}]",
    "models/latest.sql": "{{ assay.log_to_latest(source('raw', 'log'), 'id', 'updated_at', 'event_id') }}",
    "models/history.sql": f"{{{{ {SCD}, columns='id, price, status') }}}}",
    "models/growing.sql": f"{{{{ config(materialized='incremental') }}}}"
    f"{{{{ {SCD}, loaded_at='loaded_at') }}}}",
}
PLAIN_LATEST = """
    select id, event_id, updated_at, loaded_at, price, status
    from (select *, row_number() over (partition by id order by updated_at desc) as n from bench.log) as r
    where n = 1"""
ONE_PASS = """
    select id, price, status, updated_at,
      lead(updated_at) over (partition by id order by updated_at, event_id)
    from bench.log"""


def events(first: int, last: int, ids: int) -> str:
    """In no order of id or time. About a third of them change a tracked column."""
    return f"""
        select n * 7919 % {ids} as id, n as event_id,
          timestamp '2021-01-01' + n * 104729 % 30000001 * interval '1 second' as updated_at,
          timestamp '2022-01-01' + n * interval '1 second' as loaded_at,
          case when n * n % 1009 < 150 then n % 97 else 100 end as price,
          case when n * n % 1013 < 50 then 'paused' else 'active' end as status
        from generate_series(cast({first} as bigint), {last}) as numbers(n)"""


def connect(output: dict[str, Any], stack: ExitStack) -> tuple[Any, Callable[[], float]]:
    """A cursor, and a clock of the CPU time spent on its statements."""
    if output["type"] == "duckdb":
        return stack.enter_context(duckdb.connect(output["path"])), time.process_time
    connection = psycopg2.connect(host="127.0.0.1", port=output["port"], user="postgres")
    stack.callback(connection.close)
    connection.autocommit = True
    cursor = connection.cursor()
    cursor.execute("set max_parallel_workers_per_gather = 0; select pg_backend_pid()")
    statistics = Path(f"/proc/{cursor.fetchone()[0]}/stat")
    return cursor, lambda: sum(map(int, statistics.read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def statements_of_a_run(folder: Path) -> list[str]:
    """What dbt sends for an incremental run: the guard, the hook, the batch, the delete and the insert."""
    run = ["dbt", "run", "--select", "growing", "--debug", "--log-format", "json", "--profiles-dir", "."]
    _, log = time_command(run, folder)
    sent = [json.loads(line)["data"].get("sql", "") for line in log.splitlines()]
    return [sql for sql in sent if "_assay_touched" in sql or "delete from" in sql]


def measure(name: str, rows: int, repeats: int, folder: Path, stack: ExitStack) -> list[bool]:
    output = stack.enter_context(SERVERS[name](folder)) | {"schema": "bench"}
    profiles = json.dumps({"demo": {"target": "dev", "outputs": {"dev": output}}})
    write_files(folder, FILES | {"profiles.yml": profiles})
    (folder / "dbt_packages").mkdir()
    (folder / "dbt_packages/assay").symlink_to(ROOT / "packages/assay")
    with ExitStack() as briefly:
        cursor, _ = connect(output, briefly)
        cursor.execute(f"create schema bench; create table bench.log as {events(1, 10, 2)}")
    time_command(["dbt", "run", "--profiles-dir", "."], folder)
    compiled = folder / "target/compiled/demo/models"
    sql = {model: (compiled / f"{model}.sql").read_text() for model in ("latest", "history", "growing")}
    increment = statements_of_a_run(folder)

    cursor, clock = connect(output, stack)
    cursor.execute("drop schema if exists bench cascade; create schema bench")
    cursor.execute(f"create table bench.log as {events(1, rows, rows // 10)}; analyze bench.log")

    def cost(*statements: str) -> Sample:
        cursor.execute("begin")
        start = clock()
        for statement in statements:
            cursor.execute(statement)
        spent = clock() - start
        cursor.execute("rollback")
        return Sample(spent)

    def building(query: str) -> Callable[[], Sample]:
        return partial(cost, f"create table bench.result as {query}")

    def compare(label: str, ours: Callable[[], Sample], plain: str, target: float) -> bool:
        first, second = alternate({label: ours, "baseline": building(plain)}, repeats)
        return at_most(f"{label} over its baseline", first.seconds / second.seconds, target)

    print(f"{name}, {rows:,} events")
    met = [
        compare("log_to_latest", building(sql["latest"]), PLAIN_LATEST, 1.2),
        compare("log_to_scd", building(sql["history"]), ONE_PASS, 2.2),
    ]
    cursor.execute(f"create table bench.growing as {sql['growing']}; analyze bench.growing")
    cursor.execute(
        f"insert into bench.log {events(rows + 1, rows + rows // 100, rows // 100)}; analyze bench.log"
    )
    return [*met, compare("incremental", partial(cost, *increment), sql["growing"], 0.4)]


def main(share: str = "1", repeats: str = "3") -> int:
    os.environ.update(DO_NOT_TRACK="1", DBT_SEND_ANONYMOUS_USAGE_STATS="false")
    met = []
    for name, rows in ROWS.items():
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            met += measure(name, int(rows * float(share)), int(repeats), Path(folder), stack)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
