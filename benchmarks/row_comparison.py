"""`assay reconcile --key` against dbt-audit-helper's compare_queries.

Usage: python benchmarks/row_comparison.py AUDIT_HELPER_FOLDER [--rows 5000000] [--repeats 3]
Memory is read from /proc, so this needs Linux.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import duckdb
import psycopg2
from table_profile import TABLE
from timing import InvalidRun, alternate, at_least, at_most, time_command

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.projects import write_files
from support.servers import SERVERS

TINY = 10_000
RECONCILE = ("reconcile", "bench.orders", "bench.copy", "--key", "id", "--format", "json")
# One row in a thousand is changed, and one in ten thousand is missing.
CHANGED_COPY = """
    create table bench.copy as
    select id, customer_id,
      cast(amount + case when id % 1000 = 1 then 1 else 0 end as decimal(12, 2)) as amount,
      weight, status, email, ordered_on, updated_at
    from bench.orders where id % 10000 <> 0
"""
THEIRS = """
{% macro compare() %}
  {% set sql = audit_helper.compare_queries('select * from bench.orders', 'select * from bench.copy', 'id') %}
  {% do print(run_query(sql).rows[0][2]) %}
{% endmacro %}
"""
# The peak of this process alone: dbt, and with it DuckDB, is its child.
OURS = """
import atexit, re
from assay.cli.main import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main()
"""


@contextmanager
def project_with_tables(name, helper, rows):
    with tempfile.TemporaryDirectory() as temporary, SERVERS[name](folder := Path(temporary)) as output:
        profile = {"demo": {"target": "dev", "outputs": {"dev": output | {"schema": "bench"}}}}
        files = {"dbt_project.yml": "name: demo\nprofile: demo", "profiles.yml": json.dumps(profile)}
        write_files(folder, files | {"macros/compare.sql": THEIRS})
        shutil.copytree(helper / "macros", folder / "dbt_packages" / "audit_helper" / "macros")
        shutil.copy(helper / "dbt_project.yml", folder / "dbt_packages" / "audit_helper")
        sql = f"create schema bench; {TABLE.format(rows=rows)}; {CHANGED_COPY}"
        if name == "duckdb":
            with duckdb.connect(output["path"]) as connection:
                connection.execute(sql)
        else:
            with closing(
                psycopg2.connect(host=output["host"], port=output["port"], user="postgres")
            ) as server:
                server.autocommit = True
                server.cursor().execute(sql)
                server.cursor().execute("vacuum analyze")
        # So that both sides start with a cached parse.
        time_command(["dbt", "parse"], folder)
        time_command(["assay", *RECONCILE, "--where", "id < 10"], folder, statuses=(1,))
        yield folder


def check(side, identical, rows):
    if identical != rows - rows // 1000 - rows // 10000:
        raise InvalidRun(f"{side} found {identical:,} identical rows.")


def ours(folder, rows, peaks):
    sample, output = time_command([sys.executable, "-c", OURS, *RECONCILE], folder, statuses=(1,))
    result, peak = output.splitlines()
    check("assay", json.loads(result)["identical"], rows)
    peaks[rows] = int(peak)
    return sample


def theirs(folder, rows):
    sample, output = time_command(["dbt", "run-operation", "compare", "--quiet"], folder)
    check("audit_helper", int(output), rows)
    return sample


def race(name, helper, rows, repeats, peaks):
    print(f"{name}, {rows:,} rows a side")
    with project_with_tables(name, helper, rows) as folder:
        sides = {"assay": partial(ours, folder, rows, peaks), "audit_helper": partial(theirs, folder, rows)}
        return [sample.seconds for sample in alternate(sides, repeats)]


def measure(name, helper, rows, repeats):
    """The time on a tiny table is that of starting dbt."""
    peaks = {}
    own_start, peer_start = race(name, helper, TINY, repeats, peaks)
    own, peer = race(name, helper, rows, repeats, peaks)
    is_quick = at_least("times faster", peer / own, 1.5)
    print(f"  the same, less the start of dbt: {(peer - peer_start) / (own - own_start):.2f}")
    return at_most("our memory, over that for the tiny table", peaks[rows] / peaks[TINY], 1.05) and is_quick


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("helper", type=Path, help="a checkout of dbt-labs/dbt-audit-helper")
    parser.add_argument("--rows", type=int, default=5_000_000, help="a multiple of 10,000")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--warehouses", nargs="+", choices=["duckdb", "postgres"], default=["duckdb", "postgres"]
    )
    options = parser.parse_args()
    os.environ["DO_NOT_TRACK"] = "1"
    met = [measure(name, options.helper, options.rows, options.repeats) for name in options.warehouses]
    sys.exit(0 if all(met) else 1)
