"""Configuration, suppression, the baseline and the formats."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from support import cli
from support.projects import write_files, write_project

RULE = "hard-coded-relation"
MODEL = "models/marts/orders.sql"
SQL = "select 1 as id\nfrom raw.orders\n"


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "p", {MODEL: SQL, "models/marts/others.sql": "select 1 as id"})


def found(project, *arguments, rule=RULE):
    outcome = cli.run(project, "lint", "--format", "json", *arguments)
    findings = json.loads(outcome.stdout)["findings"]
    assert outcome.exit_code == any(each["severity"] == "error" for each in findings)
    return [(each["path"], each["line"], each["severity"]) for each in findings if each["rule"] == rule]


@pytest.mark.parametrize(
    ("files", "is_covered"),
    [
        ({MODEL: f"select 1 as id\nfrom raw.orders -- assay: ignore {RULE}: why"}, True),
        ({MODEL: f"select 1 as id\n{{# assay: ignore model-prefix, {RULE} #}}\n\nfrom raw.orders"}, True),
        ({MODEL: f"select 1 as id\n{{# assay: ignore {RULE}: a long\nreason #}}\nfrom raw.orders"}, True),
        ({MODEL: f"{SQL}/* assay: ignore-file {RULE} */"}, True),
        ({MODEL: f"select 1 as id -- assay: ignore {RULE}\nfrom raw.orders"}, False),
        ({MODEL: "select 1 as id\nfrom raw.orders -- assay: ignore model-prefix"}, False),
        ({MODEL: f"{{{{ config(meta={{'assay': {{'ignore': {{'{RULE}': 'why'}}}}}}) }}}}{SQL}"}, True),
        ({"assay.yml": f"lint: {{ignore: [{{paths: models/marts, rules: [{RULE}]}}]}}"}, True),
        ({"assay.yml": "lint: {ignore: [{paths: ['*/orders.sql']}]}"}, True),
        ({"assay.yml": "lint: {ignore: [{paths: [models/mart]}]}"}, False),
        ({"assay.yml": f"lint: {{rules: {{{RULE}: off}}}}"}, True),
    ],
)
def test_suppression(project, files, is_covered):
    assert (found(write_files(project, files)) == []) == is_covered


@pytest.mark.parametrize("comment", [f"ignore {RULE}", "ignore", "ignore hard-coded: why"])
def test_a_suppression_needs_a_rule_and_under_ona_a_reason(project, comment):
    write_files(project, {MODEL: f"{SQL.strip()} -- assay: {comment}"})
    for rule in (RULE, "bad-suppression"):
        assert found(project, "--preset", "ona", rule=rule) == [(MODEL, 2, "error")]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("preset: dbtlabs", "'dbt-labs'"),
        ("rule: {}", "'rules'"),
        ("rules: {hard-coded: off}", f"'{RULE}'"),
        (f"rules: {{{RULE}: warn}}", "'warning'"),
        (f"rules: {{{RULE}: {{severty: off}}}}", "'severity'"),
        ("handover: maybe", "true or false"),
    ],
)
def test_a_wrong_setting_is_named_at_its_line(project, settings, message):
    outcome = cli.run(write_files(project, {"assay.yml": f"lint:\n  {settings}"}), "lint")
    assert (outcome.exit_code, "assay.yml:2" in outcome.stderr, message in outcome.stderr) == (2, True, True)


def test_the_settings_in_the_manual_are_read(project):
    manual = (Path(__file__).parents[2] / "docs" / "lint.md").read_text()
    write_files(project, {"assay.yml": re.search(r"# assay.yml\n(.*?)```", manual, re.DOTALL)[1]})
    assert "with the preset ona" in cli.run(project, "lint").stdout


def test_a_baseline_hides_old_findings_but_no_new_one_in_the_same_file(project):
    assert cli.run(project, "lint", "--write-baseline").exit_code == 0
    write_files(project, {MODEL: f"-- moved down\n{SQL}"})
    assert cli.run(project, "lint").exit_code == 0
    write_files(project, {MODEL: f"{SQL}, raw.people"})
    assert found(project) == [(MODEL, 3, "error")]
    assert len(found(project, "--no-baseline")) == 2
    write_files(project, {"assay-baseline.json": "<<<<<<< HEAD"})
    assert cli.run(project, "lint").exit_code == 2


def test_a_stored_baseline_opens(project):
    (message,) = (
        each["message"]
        for each in json.loads(cli.run(project, "lint", "--rule", RULE, "--format", "json").stdout)[
            "findings"
        ]
    )
    stored = {"version": 1, "findings": [{"path": MODEL, "rule": RULE, "message": message}]}
    assert found(write_files(project, {"assay-baseline.json": json.dumps(stored)})) == []


def test_with_no_preset_only_mistakes_are_reported_and_a_preset_is_suggested(project):
    said = cli.run(project, "lint").stdout
    assert "1 error with no preset" in said and "assay lint --preset dbt-labs" in said
    assert (
        "--preset" not in cli.run(write_files(project, {"assay.yml": "lint: {preset: none}"}), "lint").stdout
    )


@pytest.mark.parametrize(
    ("preset", "model", "entry"),
    [
        ("ona", "staging/crm/stg_people", "staging/crm/crm_models"),
        ("layered", "marts/DB/CRM/STG_PEOPLE", "marts/DB/CRM/STG_PEOPLE"),
        ("dbt-labs", "staging/crm/stg_crm__people", "staging/crm/_crm__models"),
    ],
)
def test_the_suggested_preset_is_the_one_that_the_project_follows(tmp_path, preset, model, entry):
    files = {
        f"models/{model}.sql": "select 1 as id",
        f"models/{entry}.yml": f"models: [{{name: {Path(model).name}}}]",
    }
    assert f"The preset {preset} fits" in cli.run(write_project(tmp_path, files), "lint").stdout


def test_a_new_baseline_keeps_the_entries_of_rules_that_are_off(project):
    cli.run(project, "lint", "--preset=dbt-labs", "--write-baseline")
    before = (project / "assay-baseline.json").read_text()
    assert cli.run(project, "lint", "--write-baseline").exit_code == 0
    assert "model-yaml-missing" in before and (project / "assay-baseline.json").read_text() == before


def test_a_baseline_holds_an_untested_key_whatever_its_remedy(project):
    rule = "primary-key-untested"
    entry = {"path": "models/m.yml", "rule": rule, "message": "The key of 'orders' is not tested. Do this."}
    files = {
        "models/m.yml": "models: [{name: orders}]",
        "assay-baseline.json": json.dumps({"version": 1, "findings": [entry]}),
    }
    assert found(write_files(project, files), "--preset=ona", rule=rule) == []
    assert len(found(project, "--preset=ona", "--no-baseline", rule=rule)) == 1


@pytest.mark.parametrize(("columns", "fix"), [(3, "safe"), (300, "unsafe")])
def test_a_merge_into_a_long_file_must_be_asked_for(project, columns, fix):
    listed = "".join(f"      - name: c{number}\n" for number in range(columns))
    for name in ("orders", "others"):
        write_files(project, {f"models/{name}.yml": f"models:\n  - name: {name}\n    columns:\n{listed}"})
    outcome = cli.run(project, "lint", "--rule=model-yaml-misplaced", "--format=json")
    assert [each["fix"] for each in json.loads(outcome.stdout)["findings"]] == [fix, fix]


def test_paths_limit_the_findings_also_from_above_the_project(project, monkeypatch):
    assert found(project, project / "models/marts/others.sql") == []
    assert found(project, "models/marts") == found(project, "-s", "orders") == [(MODEL, 2, "error")]
    assert cli.run(project, "lint", "models/gone.sql").exit_code == 2
    monkeypatch.chdir(project.parent)
    assert RULE in cli.CliRunner().invoke(cli.assay, ["lint", f"p/{MODEL}"]).stdout


def test_one_missing_yaml_entry_is_one_finding(project):
    write_files(project, {"assay.yml": "lint: {preset: dbt-labs}"})
    findings = json.loads(cli.run(project, "lint", "models/marts/others.sql", "--format", "json").stdout)[
        "findings"
    ]
    about_yaml = [each["rule"] for each in findings if re.search("yaml|description|untested", each["rule"])]
    assert about_yaml == ["model-yaml-missing"]


def test_the_summary_gives_coverage_shares(project):
    write_files(project, {"models/marts/m.yml": "models: [{name: orders, description: One row an order.}]"})
    assert "0% are tested and 50% are described" in cli.run(project, "lint", "--preset=dbt-labs").stdout


def test_sarif_and_github_give_the_place(project):
    (run,) = json.loads(cli.run(project, "lint", "--rule", RULE, "--format", "sarif").stdout)["runs"]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (MODEL, 2)
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [RULE]
    assert "`ref()`" in run["tool"]["driver"]["rules"][0]["help"]["text"]
    assert (
        f"::error file={MODEL},line=2,title={RULE}::" in cli.run(project, "lint", "--format", "github").stdout
    )


def test_a_rule_is_explained_with_no_project(tmp_path):
    assert "Flagged:" in cli.run(tmp_path, "lint", "--explain", RULE).stdout


def test_a_remembered_unused_source_follows_edits_that_dbt_does_not_see(project):
    rule, test = "source-unused", "assay_tests/others.yml"
    write_files(project, {"models/sources.yml": "sources: [{name: raw, tables: [{name: people}]}]"})
    assert found(project, "--rule", rule, rule=rule)
    given = [{"input": "source('raw', 'people')", "rows": []}]
    case = {"name": "t", "model": "others", "given": given, "expect": {"rows": []}}
    write_files(project, {test: json.dumps({"unit_tests": [case]})})
    assert not found(project, "--rule", rule, rule=rule)
    (project / test).unlink()
    assert found(project, "--rule", rule, rule=rule)


def test_with_no_preset_a_model_that_needs_the_warehouse_is_counted_but_is_no_finding(project):
    rule, broken = "sql-not-checked", ("models/broken.sql", 1, "warning")
    write_files(project, {MODEL: "{% do run_query('select 1') %}select 1", broken[0]: "select (1"})
    assert found(project, rule=rule) == [broken]
    assert "could not fully check 1 model without the warehouse" in cli.run(project, "lint").stdout
    assert json.loads(cli.run(project, "lint", "--format", "json").stdout)["unchecked"] == [MODEL]
    for asking in (["--rule", rule], ["--preset", "ona"]):
        assert found(project, *asking, rule=rule) == [broken, (MODEL, 1, "warning")]
    write_files(project, {"assay.yml": f"lint: {{rules: {{{rule}: error}}}}"})
    assert (MODEL, 1, "error") in found(project, rule=rule)


def test_a_hard_coded_table_stays_in_the_baseline_when_its_remedy_changes(project):
    cli.run(project, "lint", "--write-baseline")
    write_files(project, {"models/sources.yml": "sources: [{name: raw, tables: [{name: orders}]}]"})
    assert "source('raw', 'orders')" in cli.run(project, "lint", "--no-baseline").stdout
    assert found(project) == []


def test_writing_a_baseline_that_git_ignores_says_how_to_add_it(project):
    subprocess.run(["git", "init", "--quiet", project], check=True)
    assert "Commit it." in cli.run(project, "lint", "--write-baseline").stderr
    write_files(project, {".gitignore": "*.json"})
    assert "git add --force assay-baseline.json" in cli.run(project, "lint", "--write-baseline").stderr
