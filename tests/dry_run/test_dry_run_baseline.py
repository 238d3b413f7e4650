"""With a baseline, only new problems fail."""

import json

import pytest
from support import cli
from support.playground import Playground

BASELINE = "assay-baseline.json"
UNSUPPORTED = "select id, xpath('/a', code::xml) as found from {{ source('raw', 'typed') }}"
BROKEN = "select gone from {{ ref('contracted') }}"


@pytest.fixture
def adopted(parsed_playground, tmp_path):
    playground = Playground(parsed_playground("postgres"), tmp_path / "project")
    playground.write({"models/subject.sql": UNSUPPORTED, "models/parent.sql": BROKEN})
    written = run(playground, "dry-run", "--write-baseline")
    assert (written.exit_code, "errors in 1 model" in written.stderr) == (0, True)
    return playground


def run(playground, command, *arguments):
    return cli.run(playground.folder, command, *playground.options, *arguments)


def rules(playground):
    return [each["rule"] for each in json.loads((playground.folder / BASELINE).read_text())["findings"]]


def test_old_problems_may_move_and_are_not_called_passes(adopted):
    adopted.write({"models/subject.sql": f"-- moved\n\n{UNSUPPORTED}"})
    outcome = run(adopted, "dry-run")
    assert (outcome.exit_code, outcome.stderr) == (0, "")
    assert "3 passed, 2 in the baseline" in outcome.stdout
    results = json.loads(run(adopted, "dry-run", "--format", "json").stdout)["results"]
    held = {each["model"]: each["status"] for each in results if each["in_baseline"]}
    assert held == {"subject": "unsupported", "parent": "error"}
    assert "::error" not in run(adopted, "dry-run", "--format", "github").stdout
    assert run(adopted, "dry-run", "--no-baseline").exit_code == 1


@pytest.mark.parametrize(
    ("model", "sql"),
    [
        ("subject", UNSUPPORTED + " where exists (select c.wrong from {{ ref('contracted') }} as c)"),
        ("parent", BROKEN.replace("gone", "gone, wrong")),
        ("parent", BROKEN.replace("gone", "wrong")),
    ],
)
def test_a_wrong_column_in_a_baselined_model_fails(adopted, model, sql):
    adopted.write({f"models/{model}.sql": sql})
    outcome = run(adopted, "dry-run")
    assert (outcome.exit_code, f"ERROR {model}" in outcome.stdout, "wrong" in outcome.stdout) == (
        1,
        True,
        True,
    )


def test_a_mended_problem_is_stale_if_its_model_was_checked(adopted):
    adopted.write({"models/subject.sql": "select 1 as id"})
    outcome = run(adopted, "dry-run", "--format", "json")
    assert (outcome.exit_code, "stale" in outcome.stderr) == (0, True)
    assert {each["path"] for each in json.loads(outcome.stdout)["stale"]} == {"models/subject.sql"}
    assert run(adopted, "dry-run", "-s", "parent").stderr == ""
    assert run(adopted, "dry-run", "-s", "parent", "--write-baseline").exit_code == 2


def test_each_command_keeps_the_entries_of_the_other(adopted):
    own = rules(adopted)
    run(adopted, "lint", "--preset=dbt-labs", "--write-baseline")
    both = rules(adopted)
    assert [rule for rule in both if rule.startswith("dry-run:")] == own != both
    assert run(adopted, "dry-run", "--write-baseline").exit_code == 0
    assert rules(adopted) == both
    conflicted = "<<<<<<< HEAD\n" + (adopted.folder / BASELINE).read_text()
    adopted.write({BASELINE: conflicted})
    for command in ("lint", "dry-run"):
        assert f"{BASELINE}:1: The baseline is damaged" in run(adopted, command, "--write-baseline").stderr
    assert (adopted.folder / BASELINE).read_text() == conflicted
