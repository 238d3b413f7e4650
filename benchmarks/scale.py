"""Checks that cost grows no faster than size: up to a fixture of 100,000 rows, and 2,000 models."""

import argparse
import json
import resource
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from generated_project import generate, write, write_settings
from timing import InvalidRun, Sample, at_most, require_passes, time_command

FACTOR = 4  # between the two sizes that are measured
MOST_GROWTH = 1.5  # of the cost of one row or model; a quadratic cost would show as FACTOR

MODEL = """\
select id, status, event_date, amount * 2 as doubled, cast(amount as float8) / 8 as eighth,
    case when amount > 50 then 'large' else 'small' end as size
from {{ source('raw', 'orders') }}
where id >= 0
"""
TEST = """\
unit_tests:
  - name: many_rows
    model: sized
    given: [{input: "source('raw', 'orders')", format: csv, fixture: given}]
    expect: {format: csv, fixture: expected}
"""

Costs = Iterator[tuple[str, Sample]]


def cpu_cost(folder: Path, command: str, status: int = 0) -> tuple[Sample, str]:
    """CPU time, with that of workers and dbt, which a busy machine changes little."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    sample, output = time_command(["assay", *command.split()], folder, (status,))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Sample(sum(after[:2]) - sum(before[:2]), sample.megabytes), output


def statuses(output: str) -> list[str]:
    return [result["status"] for result in json.loads(output)["results"]]


def write_fixtures(folder: Path, count: int, wrong_every: int | None = None) -> None:
    given, expected = ["id,status,event_date,amount"], ["id,status,event_date,doubled,eighth,size"]
    for key in range(count):
        amount, day = key % 100, date(2020, 1, 1) + timedelta(days=key % 1000)
        start, slip = f"{key},status {key % 7},{day}", bool(wrong_every and key % wrong_every == 0)
        given.append(f"{start},{amount}.25")
        size = "large" if amount >= 50 else "small"
        expected.append(f"{start},{amount * 2 + slip}.50,{(amount + 0.25) / 8},{size}")
    for name, lines in (("given", given), ("expected", expected)):
        write(folder / "tests" / "fixtures" / f"{name}.csv", "\n".join(lines) + "\n")


def fixture_costs(adapter: str, folder: Path, count: int) -> Costs:
    write_settings(folder, adapter)
    write(folder / "models" / "sized.sql", MODEL)
    write(folder / "models" / "sized.yml", TEST)
    write_fixtures(folder, 1)
    cpu_cost(folder, "test")  # so that the parse is cached
    write_fixtures(folder, count)
    for command in ("test", "test --coverage"):
        cost, output = cpu_cost(folder, f"{command} --format json")
        require_passes(command, statuses(output), 1)
        yield command, cost
    for label, wrong_every in (("one row wrong", count), ("all rows wrong", 1)):
        write_fixtures(folder, count, wrong_every)
        cost, output = cpu_cost(folder, "test", status=1)
        if "1 failed" not in output:
            raise InvalidRun(f"The test should fail:\n{output[-2000:]}")
        yield f"test, {label}", cost


def project_costs(folder: Path, count: int) -> Costs:
    project = generate(folder, count, "duckdb")
    one_model = f"test -s {project.middle_model.stem}"
    yield "first run, with dbt's parse", cpu_cost(folder, one_model)[0]
    yield "test, one model", cpu_cost(folder, one_model)[0]
    for command, results in (("test", project.test_count), ("dry-run", count)):
        cost, output = cpu_cost(folder, f"{command} --format json")
        require_passes(command, statuses(output), results)
        yield command, cost


def grows_in_step(title: str, costs: Callable[[Path, int], Costs], count: int, folder: Path) -> bool:
    print(f"{count // FACTOR:,} and {count:,} {title}", flush=True)
    small, met = dict(costs(folder / "small", count // FACTOR)), True
    for name, large in costs(folder / "large", count):
        print(f"  {name}: {small[name].seconds:.1f} and {large.seconds:.1f} s, peak {large.megabytes:.0f} MB")
        met &= at_most(
            "  growth of the cost of each", large.seconds / small[name].seconds / FACTOR, MOST_GROWTH
        )
    return met


def main() -> int:
    parts = {
        "duckdb": ("rows on DuckDB", partial(fixture_costs, "duckdb"), 100_000),
        "postgres": ("rows on Postgres", partial(fixture_costs, "postgres"), 100_000),
        "project": ("models", project_costs, 2_000),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the projects")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        met = [grows_in_step(*parts[name], folder / name) for name in options.only or parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
