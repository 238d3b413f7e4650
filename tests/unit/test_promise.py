"""A test that passes offline gives the same rows on Postgres, whatever assay could not see."""

from collections import Counter
from contextlib import closing
from random import Random

import psycopg2
import pytest
from support.hidden_choices import are_the_same, random_sample, random_sql, real_results

from assay.core.errors import Position
from assay.dbt.options import ProjectOptions
from assay.execution.given import Mock, Query, Rows
from assay.files.cells import Quoted, cell_from_python
from assay.reparse.load import load_project
from assay.unit.case import Case, Listing
from assay.unit.result import Status
from assay.unit.runner import Runner

FIXTURES_FOR_A_MODEL = 5
PLACE = Position("models/tests.yml", 1)


def rows_of(names, rows):
    return Rows(PLACE, dict.fromkeys(names, PLACE), [(1, row) for row in rows])


def offline(runner, sample, expected):
    project = runner.project
    model, source = (
        project.ref("subject", None, None, project.name),
        project.source("raw", "events", project.name),
    )
    given = [
        [Quoted(c) if name == "s" else c for name, c in zip(sample.columns, row, strict=True)]
        for row in sample.rows
    ]
    case = Case(
        model,
        (Mock(source, rows_of(sample.columns, given)),),
        expect=rows_of(expected[0], [list(map(cell_from_python, row)) for row in expected[1]]),
        query=Query(Position(model.path), sample.sql.replace("events", "{{ source('raw', 'events') }}")),
    )
    return runner.run(Listing("it", "it", model.name, project.name, PLACE, (), (), (), lambda: case))


def cases(cursor, random):
    """Each with what one hidden choice gives, and whether all give that."""
    while True:
        sql = random_sql(random)
        for _ in range(FIXTURES_FOR_A_MODEL):
            sample = random_sample(random, sql)
            results = real_results(cursor, sample, random)
            if expected := next(filter(None, results), None):
                yield sample, expected, all(are_the_same(expected, result) for result in results)


@pytest.mark.parametrize("count", [100, pytest.param(2000, marks=pytest.mark.slow)])
def test_no_pass_is_wrong_and_few_sure_results_are_refused(parsed_playground, postgres_port, count):
    folder = parsed_playground("postgres")
    runner = Runner(
        load_project(ProjectOptions(folder, folder, manifest=folder / "target" / "manifest.json"))
    )
    tally, wrong, refused = Counter(), [], []
    with closing(psycopg2.connect(host="127.0.0.1", port=postgres_port, user="postgres")) as connection:
        connection.autocommit = True
        generated = cases(connection.cursor(), Random(count))
        for sample, expected, is_sure in (next(generated) for _ in range(count)):
            result = offline(runner, sample, expected)
            tally["sure" if is_sure else "unsure", result.status.value] += 1
            if (result.status is Status.PASS) != is_sure:
                (refused if is_sure else wrong).append(f"{sample} {expected[1]} {result.message}")
    print(*refused, sorted(tally.items()), sep="\n")
    assert not wrong, "\n".join(wrong)
    assert tally["sure", "pass"] >= 9 * len(refused)
    assert count / 5 < tally["sure", "pass"] + len(refused) < count * 0.9  # both kinds are well tried
