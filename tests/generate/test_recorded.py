import shutil

import pytest
import yaml
from support import cli
from support.projects import write_files, write_project

from assay.adequacy.mutants import Mutant
from assay.generate.recorded.layout import yaml_rows
from assay.generate.recorded.names import LONGEST_NAME, RECORDED, description_for, names_for

MINE = """\
# Ours.
unit_tests:
  - name: members_ride_free  # by hand
    model: fares
    given:
      - input: source('raw', 'rides')
        rows: [{id: 1, minutes: 45, is_member: true}]
    expect:
      rows: [{id: 1, fare: 0}]

models:
  - name: fares   # spaced so
"""
RIDES = "{{ source('raw', 'rides') }}"
FILES = {
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: rides
                columns:
                  - {name: id, data_type: bigint, data_tests: [unique, not_null]}
                  - {name: minutes, data_type: integer}
                  - {name: is_member, data_type: boolean}
                  - {name: code, data_type: varchar}
              - name: vague
              - name: events
                columns:
                  - {name: userid, data_type: integer, data_tests: [not_null]}
                  - {name: kind, data_type: varchar}
                  - {name: sent_at, data_type: timestamp}
        """,
    "models/mine.yml": MINE,
    "models/fares.sql": f"""
        select id, case when is_member then 0 when minutes > 30 then 5 else 2 end as fare from {RIDES}
        """,
    "models/long.sql": f"select id from {RIDES} where minutes > 30",
    "models/failing.sql": f"select id,\n(select id from {RIDES} where minutes > 9) as n from {RIDES} as r",
    "models/broken.sql": f"select id from {RIDES} where where",
    "models/blind.sql": "select liabilities, name from {{ source('raw', 'vague') }}",
    "models/joined.sql": f"""
        select r.code, r.id, v.name from {RIDES} as r
        left join {{{{ source('raw', 'vague') }}}} as v on v.code = r.code
        """,
    "models/guessed.sql": "select amount from {{ source('raw', 'vague') }} where amount > 5",
    "models/computed.sql": """
        select amount * 2 as label, sum(n) over () as sent_on, seen - interval 2 day as start,
            date_trunc('day', seen) as finish
        from {{ source('raw', 'vague') }}
        """,
    "models/misnamed.sql": "select label, sent_on, finish - start as took from {{ ref('computed') }}",
    "models/funnel.sql": """
        with steps as (
            select userid,
                min(case when kind = 'view' then sent_at end) as viewed_at,
                min(case when kind = 'cart' then sent_at end) as carted_at,
                min(case when kind = 'buy' then sent_at end) as bought_at
            from {{ source('raw', 'events') }} group by 1
        )
        select count(viewed_at) as viewed,
            count(*) filter (where carted_at > viewed_at) as carted,
            count(*) filter (where bought_at > carted_at and carted_at > viewed_at) as bought
        from steps
        """,
    "models/known.sql": "select userid from {{ source('raw', 'events') }} where userid is not null",
    "models/late.sql": """
        select userid from {{ source('raw', 'events') }}
        where date_diff('hour', sent_at, date '2024-02-01') > 3
        """,
    "models/spine.sql": "select n from range(1000) as t (n) where n > 5",
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("parsed"), FILES)
    assert cli.statuses(folder) == {"members_ride_free": "pass"}
    return folder


@pytest.fixture
def folder(parsed, tmp_path):
    return shutil.copytree(parsed, tmp_path / "project")


def generate(folder, *arguments, status=0):
    outcome = cli.run(folder, "generate test", *arguments)
    assert outcome.exit_code == status, outcome.output
    return outcome.output


def written(folder):
    return yaml.safe_load((folder / "models/mine.yml").read_text())["unit_tests"][1:]


def test_it_adds_what_the_tests_miss_and_keeps_the_file(folder):
    said = generate(folder, "fares")
    lines = iter((folder / "models/mine.yml").read_text().splitlines())
    assert all(line in lines for line in MINE.splitlines())
    tests = written(folder)
    assert tests
    assert all(RECORDED in test["description"] and f"+ {test['name']}\n" in said for test in tests)
    assert set(cli.statuses(folder).values()) == {"pass"}
    assert "Score: 100%" in cli.run(folder, "mutate", "-s", "fares").output
    assert "Nothing to add" in generate(folder, "fares")


def test_a_model_that_cannot_run_stops_no_other(folder):
    said = generate(folder, "-s", "broken", "long", "fares", "--exclude", "fares", "--name", "it", status=1)
    assert "SKIPPED models/broken.sql:1" in said
    assert {(test["model"], test["name"].partition("_")[0]) for test in written(folder)} == {("long", "it")}


def test_nothing_is_recorded_from_a_model_whose_test_fails(folder):
    write_files(folder, {"models/fares.sql": FILES["models/fares.sql"].replace("then 0", "then 1")})
    assert "The test members_ride_free fails" in generate(folder, "fares", "long", status=1)
    assert {test["model"] for test in written(folder)} == {"long"}


def test_rows_that_raise_an_error_are_a_finding_and_diff_writes_nothing(folder):
    said = generate(folder, "failing", "--diff")
    assert "FINDING models/failing.sql" in said
    assert said.partition("The model fails on these rows")[2].partition("\n\n")[0].count("minutes: ") == 2
    assert (folder / "models/mine.yml").read_text() == MINE


def test_a_column_whose_type_nothing_shows_gets_whole_numbers(folder):
    generate(folder, "blind")
    (test,) = written(folder)
    (row,) = test["given"][0]["rows"]
    assert {name: type(value) for name, value in row.items()} == {"liabilities": int, "name": str}


def test_rows_have_their_required_columns_and_show_what_has_no_match(folder):
    generate(folder, "joined")
    given = [each for test in written(folder) for each in test["given"] if "rides" in each["input"]]
    for ids in ([row["id"] for row in each["rows"]] for each in given):
        assert sorted(ids) == list(range(1, len(ids) + 1))
    assert any(None in row.values() for test in written(folder) for row in test["expect"]["rows"])


def test_a_parents_sql_outweighs_the_name_of_a_column(folder):
    generate(folder, "misnamed")
    (row,) = written(folder)[0]["given"][0]["rows"]
    assert type(row["label"]) is type(row["sent_on"]) is int
    assert str(row["start"]).startswith("2024-")


def test_grouped_rows_keep_their_required_key_and_a_second_run_counts_the_same(folder):
    counts = generate(folder, "funnel").splitlines()[0].partition(", ")[2]
    assert {row["userid"] for test in written(folder) for row in test["given"][0]["rows"]} <= {1, 2, 3}
    assert f"no new test, {counts}" in generate(folder, "funnel")


def test_a_name_says_what_the_rows_hold(folder):
    generate(folder, "known", "late")
    names = {test["model"]: test["name"] for test in written(folder)}
    assert names["known"] == "userid_is_not_null"
    assert names["late"].startswith("hours_apart_")


def test_a_model_with_too_many_rows_is_told_so(folder):
    assert "The model gives 994 rows" in generate(folder, "spine", status=1)


def test_rows_are_sql_on_request(folder):
    assert "guessed types" not in generate(folder, "guessed", "--format", "sql")
    assert {given["format"] for test in written(folder) for given in test["given"]} == {"sql"}


def test_seeds_get_rows_that_notice_a_mistake(folder):
    generate(folder, "long", "--format", "seeds")
    assert cli.statuses(folder, "-s", "long") == {"TEST_OUTPUT_LONG": "pass"}
    write_files(folder, {"models/long.sql": FILES["models/long.sql"].replace(">", ">=")})
    assert cli.statuses(folder, "-s", "long") == {"TEST_OUTPUT_LONG": "fail"}


@pytest.mark.parametrize("width", [2, 40])
@pytest.mark.parametrize("height", [0, 1, 3])
def test_rows_of_any_size_read_back(width, height):
    keys = [f"column_{at}" for at in range(width)]
    rows = [[str(11**row + at) for at in range(width)] for row in range(height)]
    text = yaml_rows(keys, rows)
    assert yaml.safe_load(text)["rows"] == [dict(zip(keys, map(int, row), strict=True)) for row in rows]
    assert max(map(len, text.splitlines())) < 120


def test_a_name_fits_a_table_on_postgres():
    names = names_for(["größe_is_" + "very_" * 20 + "large", "1_row"], ["Total €"], "incremental")
    assert all(name.isidentifier() and name.isascii() and len(name) <= LONGEST_NAME for name in names)


def test_a_description_quotes_the_model(folder):
    generate(folder, "long")
    assert "a row that `minutes > 30` keeps and one that it rejects" in written(folder)[0]["description"]


@pytest.mark.parametrize(
    ("line", "quote"),
    [
        ("  gross - tax as net,", "gross - tax as net"),
        ("select id, ', ' as sep, round(gross - tax, 2) as net, tax", "round(gross - tax, 2) as net"),
        ("and gross - tax > {{ var('least') }}", "gross - tax > var('least')"),
        ("a + " * 30 + "gross - tax", "… a + a + a + a + a + a + gross - tax"),
    ],
)
def test_a_description_quotes_the_part_of_a_line_that_it_guards(line, quote):
    mutant = Mutant("name", "model", "arithmetic", 1, line, line.replace("-", "+"), None)
    assert description_for(["net"], ["net"], [], [mutant]) == f"Checks net. It guards `{quote}`."


def test_a_mutant_that_the_data_tests_rule_out_is_called_so(folder):
    said = generate(folder, "known", "--diff")
    assert "1 of 2 mutants" in said
    assert "known.sql:1: for inputs that pass their data tests, the result is the same if this line" in said
