"""What is put in a preset's places passes that preset's rules on structure and names."""

import json

import pytest
from support import cli
from support.projects import write_project

from assay.core.english import stem
from assay.lint.presets import PRESETS
from assay.lint.registry import all_rules

TABLES = [("Ona Data", "SurveyResponse"), ("raw_stripe", "raw_payments"), ("crm", "line-item")]
TOPICS = {"placement", "naming"}


@pytest.mark.parametrize("preset", PRESETS)
def test_placed_files_pass(preset, tmp_path):
    files, layout = {"models/marts/.gitkeep": ""}, PRESETS[preset]
    for source, table in TABLES:
        name = layout.staging_model_name(source, table)
        model = f"models/{layout.staging_folder(source, None, 'LANDING')}/{name}.sql"
        files[model] = f"select * from {{{{ source('{source}', '{table}') }}}}"
        files[layout.model_yaml_path(model)] = json.dumps({"models": [{"name": name}]})
        files[f"models/{layout.source_yaml_path(source, table, None, 'LANDING')}"] = json.dumps(
            {"sources": [{"name": source, "tables": [{"name": table}]}]}
        )
    rules = [
        f"--rule={rule.name}"
        for rule in all_rules().values()
        if rule.topic in TOPICS and rule.levels[preset] != "-"
    ]
    outcome = cli.run(write_project(tmp_path, files), "lint", "--preset", preset, "--format", "json", *rules)
    assert json.loads(outcome.stdout)["findings"] == []


@pytest.mark.parametrize(
    "pair",
    ["status statuses", "address addresses", "house houses", "sku skus", "city cities", "tax taxes"],
)
def test_a_plural_has_the_stem_of_its_singular(pair):
    singular, plural = pair.split()
    assert stem(singular) == stem(plural)


def test_a_move_is_unsafe_where_folder_config_would_change(tmp_path):
    settings = {"name": "demo", "profile": "demo", "sources": {"demo": {"old": {"+tags": ["nightly"]}}}}
    files = {"dbt_project.yml": json.dumps(settings)} | {
        f"models/{name}/sources.yml": json.dumps({"sources": [{"name": name, "tables": [{"name": "t"}]}]})
        for name in ("old", "plain")
    }
    outcome = cli.run(write_project(tmp_path, files), "lint", "--rule=source-yaml-misplaced", "--format=json")
    fixes = {each["path"]: each["fix"] for each in json.loads(outcome.stdout)["findings"]}
    assert fixes == {"models/old/sources.yml": "unsafe", "models/plain/sources.yml": "safe"}


@pytest.mark.parametrize("exists", [False, True])
def test_a_source_that_is_spread_over_files_is_gathered_in_one_round(tmp_path, exists):
    paths = [f"models/old/{n}.yml" for n in range(4)] + ["models/staging/_raw__sources.yml"] * exists
    files = {
        path: f"version: 2\nsources:\n  - name: raw\n    tables:\n      - name: t{n}\n"
        for n, path in enumerate(paths)
    }
    write_project(tmp_path, files | {"models/staging/stg_t.sql": "select 1 from {{ source('raw', 't0') }}"})
    outcome = cli.run(tmp_path, "lint", "--rule=source-yaml-misplaced", "--fix")
    assert "Fixed 4 findings" in outcome.stderr
    assert outcome.stderr.count("Checking the fixes") <= 2  # the project as it is, then the round
    (gathered,) = (tmp_path / "models").rglob("*.yml")
    assert gathered.read_text().count("name: t") == len(paths)
