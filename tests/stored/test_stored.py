"""Files that users stored with 0.1.0 open, whole, in every later release. Never regenerate these samples."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from support import cli

HERE = Path(__file__).parent


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(HERE / "project", tmp_path / "project")


def test_accepted_mutants_keep_their_ids(project):
    accepted = yaml.safe_load((project / "assay.yml").read_text())["mutate"]["accepted"]
    outcome = cli.run(project, "mutate", "--format", "json")
    mutants = json.loads(outcome.stdout)["mutants"]
    assert len(accepted) == 4
    assert {each["id"] for each in mutants if each["status"] == "accepted"} == set(accepted)
    assert not any(key in outcome.stderr for key in accepted)  # a stale entry is named there


def test_the_baseline_hides_its_findings(project):
    def findings(*more):
        listed = json.loads(cli.run(project, "lint", "--preset=dbt-labs", "--format", "json", *more).stdout)[
            "findings"
        ]
        return {(each["rule"], each["path"]) for each in listed}

    stored = json.loads((HERE / "baselined-findings.json").read_text())["findings"]
    assert len(stored) == 5
    assert findings("--no-baseline") - findings() == {(each["rule"], each["path"]) for each in stored}


def test_the_history_shows_both_runs(project):
    def runs():
        with closing(sqlite3.connect(project / "assay_history.db")) as history:
            return history.execute("select invocation_id, finished_at, passed, failed from runs").fetchall()

    before, page = runs(), project / "q.html"
    outcome = cli.run(project, "report", "--rows", 0, "--results", HERE / "results", "--output", page)
    assert outcome.exit_code == 0, outcome.output
    assert len(before) == 2
    assert runs() == before
    assert all(finished_at in page.read_text() for _, finished_at, *_ in before)


def test_accepted_branches_keep_their_ids(playground):
    shutil.copy(HERE / "branches" / "subject.sql", playground.folder / "models")
    shutil.copy(HERE / "branches" / "assay.yml", playground.folder)
    outcome = playground.run("--coverage", "-s", "subject")
    assert " 13 accepted" in outcome.stdout
    assert "Remove it" not in outcome.stderr
