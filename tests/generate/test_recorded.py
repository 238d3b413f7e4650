import shutil

import pytest
import yaml
from support import cli
from support.projects import write_files, write_project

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
        """,
    "models/mine.yml": MINE,
    "models/fares.sql": f"""
        select id, case when is_member then 0 when minutes > 30 then 5 else 2 end as fare from {RIDES}
        """,
    "models/long.sql": f"select id from {RIDES} where minutes > 30",
    "models/failing.sql": f"select id,\n(select id from {RIDES} where minutes > 9) as n from {RIDES} as r",
    "models/broken.sql": f"select id from {RIDES} where where",
    "models/guessed.sql": "select amount from {{ source('raw', 'vague') }} where amount > 5",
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


def test_guessed_types_get_a_note_unless_the_rows_are_sql(folder):
    assert "types of source('raw', 'vague') are guesses" in generate(folder, "guessed", "--diff")
    assert "guesses" not in generate(folder, "guessed", "--format", "sql")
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


def test_a_description_keeps_names_and_dates_and_says_each_case_once():
    words = ["paid_on_below_2024_01_02", "net_over_two_orders", "tax_over_two_orders"]
    assert description_for(words, ["net", "tax"], ["PAID_ON", "paid"], has_rows=True) == (
        "Checks net and tax. Cases: paid_on below 2024-01-02; each over two orders."
    )
