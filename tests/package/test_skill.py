"""The skill for coding agents names commands that run, and JSON keys that they print."""

import json
import re

import pytest
import yaml
from support import cli, manual
from support.branches import branch_of
from support.commands import ROOT

SKILL = ROOT / "packages" / "assay" / "skills" / "checking-dbt-changes" / "SKILL.md"
BEFORE = {
    "models/events.sql": "select 1 as id, 2 as n",
    "models/doubled.sql": "select id, n * 2 as m from {{ ref('events') }}",
    "models/ids.sql": "select id from {{ ref('events') }}",
    "models/tests.yml": """
        unit_tests:
          - name: doubles
            model: doubled
            given: [{input: ref('events'), rows: [{id: 1, n: 5}]}]
            expect: {rows: [{m: 10}]}
        """,
}
AFTER = {
    "models/doubled.sql": "select id, n * 3 as m from {{ ref('events') }}",
    "models/ids.sql": "select lost from {{ ref('events') }}",
}


def paths_in(value, path=""):
    """Such as `results[].status`."""
    yield path.lstrip(".")
    if isinstance(value, dict):
        for key, each in value.items():
            yield from paths_in(each, f"{path}.{key}")
    elif isinstance(value, list):
        for each in value:
            yield from paths_in(each, f"{path}[]")


def test_the_skill_is_named_after_its_folder():
    header = yaml.safe_load(SKILL.read_text("utf-8").split("---\n")[1])
    assert header["name"] == SKILL.parent.name
    assert 0 < len(header["description"]) <= 1024


@pytest.mark.slow
def test_each_command_prints_the_keys_that_the_skill_explains(tmp_path):
    project = branch_of(tmp_path, BEFORE, AFTER)
    sections = dict(re.findall(r"^## Reading `(.+?)`\n(.*?)(?=^## )", SKILL.read_text("utf-8"), re.M | re.S))
    for line in manual.shell_lines(SKILL):
        [[_, command, *options]] = manual.commands_in(line)
        outcome = cli.run(project, command, *options)
        assert outcome.exit_code == 1, outcome.output
        cells = "".join(re.findall(r"^\| (`.*?) \|", sections.pop(command), re.M))
        keys = set(re.findall(r"`(.+?)`", cells))
        assert keys
        assert keys - set(paths_in(json.loads(outcome.stdout))) == set()
    assert not sections
