"""What a fresh clone lacks is found, asked for or named, in one run."""

import json
import sys

import pytest
from support import cli
from support.projects import PROFILES, write_files, write_project
from support.terminal import on_terminal

from assay.core.errors import AssayError
from assay.dbt.operations.login import find_login
from assay.dbt.options import ProjectOptions, User
from assay.dbt.profile import default_target
from assay.dbt.program import Program
from assay.dbt.stand_in import StandInProfile
from assay.reparse.load import load_project

MODEL = {"models/m.sql": "select 7 / 2 as half"}
HALVES = MODEL | {
    "models/m.yml": json.dumps(
        {
            "unit_tests": [
                {"name": n, "model": "m", "given": [], "expect": {"rows": [{"half": 3}]}} for n in "ab"
            ]
        }
    )
}
WITH_PACKAGE = {
    "models/m.sql": "select {{ helpers.one() }} as id",
    "packages.yml": "packages: [{local: helpers}]",
    "helpers/dbt_project.yml": "name: helpers",
    "helpers/macros/one.sql": "{% macro one() %}1{% endmacro %}",
}
ASSAY = (sys.executable, "-m", "assay")


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


class Listener(User):
    def __init__(self):
        self.heard = ""

    def tell(self, text):
        self.heard += text


def profile(adapter, name="demo"):
    return f"{name}:\n  target: dev\n  outputs:\n    dev:\n      type: {adapter}\n      user: <you>\n"


def fake_dbt(folder, **requirements):
    """An environment with these adapters. Its dbt prints nothing and fails."""
    files = {"bin/dbt": "#!/bin/sh\nexit 1\n"}
    for name, required in requirements.items():
        files[f"lib/python3/site-packages/dbt/include/{name}/dbt_project.yml"] = ""
        files[f"lib/python3/site-packages/dbt_{name}-1.dist-info/METADATA"] = f"Requires-Dist: {required}\n"
    (program := write_files(folder, files) / "bin/dbt").chmod(0o755)
    return str(program)


def target_of(folder, **options):
    user = Listener()
    return load_project(ProjectOptions(folder, user=user, **options), with_nodes=False).target, user.heard


def test_packages_are_installed_only_when_allowed(tmp_path):
    folder = write_project(tmp_path, WITH_PACKAGE)
    refused = cli.run(folder, "dry-run")
    assert (refused.exit_code, "--deps" in refused.stderr) == (2, True)
    assert not (folder / "dbt_packages").exists()
    allowed = cli.run(folder, "dry-run", "--deps", "--format", "json")
    assert json.loads(allowed.stdout)["results"][0]["status"] == "pass"
    assert "uses the network" in allowed.stderr
    assert "dbt deps" not in cli.run(folder, "dry-run", "--deps").stderr


def test_a_failure_of_deps_is_shown(tmp_path):
    outcome = cli.run(
        write_project(tmp_path, {"packages.yml": "packages: [{local: gone}]"}), "test", "--deps"
    )
    assert (outcome.exit_code, "`dbt deps` failed" in outcome.stderr, "gone" in outcome.stderr) == (
        2,
        True,
        True,
    )


def test_a_variable_that_stops_deps_is_named_with_the_others(tmp_path):
    files = {
        "packages.yml": "packages: [{local: \"{{ env_var('U_FOLDER') }}\"}]",
        "models/a.sql": "select '{{ env_var('U_MODEL') }}' as x",
    }
    stopped = cli.run(write_project(tmp_path, files), "test", "--deps").stderr
    assert [line.split()[0] for line in stopped.splitlines()[-2:]] == ["U_FOLDER", "U_MODEL"]


def test_a_terminal_is_asked_before_the_parse(tmp_path):
    folder = write_project(tmp_path, WITH_PACKAGE | HALVES, adapter=None)
    with on_terminal(folder, *ASSAY, "test", "--watch", CI="") as terminal:
        assert "uses the network" in terminal.read_until("[y/N]")
        terminal.type("y\n")
        assert "Parsing" not in terminal.read_until("Press Enter to skip")
        terminal.type("postgress\nPostgres\n")
        terminal.read_until("Did you mean 'postgres'?")
        terminal.read_until("put `adapter: postgres` in assay.yml")
        terminal.read_until("2 passed")
        write_files(folder, {"models/m.sql": "select 8 / 2 as half"})
        assert "Which adapter" not in terminal.read_until("2 failed")


@pytest.mark.parametrize(("ci", "keys"), [("true", ""), ("", "\n")])
def test_neither_ci_nor_enter_installs_anything(tmp_path, ci, keys):
    with on_terminal(write_project(tmp_path, WITH_PACKAGE), *ASSAY, "test", CI=ci) as terminal:
        if keys:
            terminal.read_until("[y/N]")
            terminal.type(keys)
        assert terminal.exit_status() == 2
    assert ("[y/N]" in terminal.raw, (tmp_path / "dbt_packages").exists()) == (not ci, False)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("profiles.yml.example", profile("postgres")),
        ("sample.profiles.yml", profile("postgres", "default")),
        ("profiles-example.yaml", profile("postgres") + "      password: {{ secret }} here\n"),
        ("ci/profiles.yml", profile("postgres")),
        (".dbt/profiles.yml", profile("postgres")),
        (".github/ci/profiles.yml", profile("postgres")),
        ("../.dbt/profiles.yml", profile("duckdb", "other") + profile("postgres")),
        ("profile_template.yml", "fixed: {type: postgres}\nprompts: {port: {type: int}}"),
    ],
)
def test_an_example_profile_names_the_adapter(tmp_path, path, text):
    (tmp_path / "repo/.git").mkdir(parents=True)
    target, heard = target_of(write_project(tmp_path / "repo/dbt", {path: text}, adapter=None))
    assert (target.adapter, target.assumed, path in heard) == ("postgres", False, True)


@pytest.mark.parametrize(
    "files",
    [
        {"profiles.yml.example": profile("postgres"), "profiles.ci.yml": profile("duckdb")},
        {"dbt_packages/profiles.yml.example": profile("postgres")},
        {"../profiles.yml.example": profile("postgres", "other")},
        {"models/user_profiles.yml": "models: [{name: user_profiles, type: postgres}]"},
        {"profiles.yml.example": profile("snowflake")},  # which this dbt lacks
    ],
)
def test_doubtful_examples_name_none(tmp_path, files):
    (tmp_path / ".git").mkdir()
    assert target_of(write_project(tmp_path / "dbt", files, adapter=None))[0].assumed


@pytest.mark.parametrize(
    ("installed", "adapter"),
    [
        ({"clickhouse": "dbt-core"}, "clickhouse"),
        ({"duckdb": "dbt-core"}, "duckdb"),
        ({"redshift": "dbt-postgres<2,>=1.10", "postgres": "dbt-core"}, "redshift"),
        ({"trino": "dbt-core", "postgres": "dbt-core"}, None),
    ],
)
def test_the_only_adapter_installed_is_used(tmp_path, installed, adapter):
    folder = write_project(tmp_path / "p", {}, adapter=None)
    target, heard = target_of(folder, dbt=fake_dbt(tmp_path / "env", **installed))
    assert (None if target.assumed else target.adapter) == adapter
    assert ("the only one installed" in heard) == bool(adapter)


def test_the_duckdb_that_comes_with_assay_proves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(Program, "is_beside_assay", True)
    folder = write_project(tmp_path / "p", {}, adapter=None)
    assert target_of(folder, dbt=fake_dbt(tmp_path / "env", duckdb="dbt-core"))[0].assumed


def two_targets(default):
    outputs = f"    local: {PROFILES['duckdb']}\n    prod: {PROFILES['postgres']}\n"
    return {"profiles.yml": f'demo:\n  target: "{default}"\n  outputs:\n{outputs}'}


def test_an_unset_target_is_chosen_only_offline(tmp_path):
    folder = write_project(tmp_path, two_targets("{{ env_var('UNSET_TARGET') }}"))
    with pytest.raises(AssayError, match=r"UNSET_TARGET.*local \(duckdb\), prod \(postgres\)"):
        target_of(folder)
    target, heard = target_of(folder, adapter="postgres")
    assert (target.name, target.database, "Using the target 'prod'" in heard) == ("prod", "db", True)
    with pytest.raises(AssayError, match="pass --target"):
        find_login(folder, target, {}, {})


def test_many_failures_suggest_a_target_of_another_type(tmp_path):
    folder = write_project(tmp_path, HALVES | two_targets("local"))
    assert "try --target prod (postgres)." in cli.run(folder, "test").stderr
    assert "--target" not in cli.run(folder, "test", "-s", "a").stderr
    assert "--target" not in cli.run(folder, "test", "-t", "local").stderr


MAY_NOT_RUN = {
    "macros/m.sql": "{% macro bucket() %}{{ env_var('U_MACRO') }}{% endmacro %}",
    "models/quiet.sql": """
        {# {{ env_var('U_COMMENT') }} #} {% raw %} -- {{ env_var('U_RAW') }} {% endraw %}
        select '{{ env_var('U_DEFAULT', 'x') }}{{ env_var('U_INLINE') if false }}' as x
        {% if target.name == 'prod' %}, '{{ env_var('U_BRANCH') }}' as y{% endif %}
        """,
    "models/quiet.yml": "# {{ env_var('U_COMMENT') }}\nmodels: [{name: quiet}]",
}


def test_all_unset_variables_are_named_before_the_parse(tmp_path):
    files = {
        "dbt_project.yml": "name: demo\nprofile: demo\nmodels:\n  +schema: \"{{ env_var('U_ONE') }}\"",
        "models/a.sql": "{% if true %}{% endif %}\nselect '{{ env_var(\"U_TWO\") }}' as x",
    }
    outcome = cli.run(write_project(tmp_path, MAY_NOT_RUN | files), "dry-run")
    needed, possible = (
        [line.split() for line in part.splitlines()[1:]] for part in outcome.stderr.split("It also needs")
    )
    assert (outcome.exit_code, "Parsing" in outcome.stderr) == (2, False)
    assert needed == [["U_ONE", "dbt_project.yml:4"], ["U_TWO", "models/a.sql:2"]]
    assert [name for name, _ in possible] == ["U_BRANCH", "U_INLINE", "U_MACRO"]


def test_a_variable_in_code_that_may_not_run_is_left_to_dbt(tmp_path):
    folder = write_project(tmp_path, MAY_NOT_RUN)
    assert cli.run(folder, "dry-run").exit_code == 0
    stopped = cli.run(write_files(folder, {"models/a.sql": "select '{{ bucket() }}' as x"}), "dry-run").stderr
    assert "macros/m.sql:1: The project needs the environment variable U_MACRO" in stopped
    assert "U_BRANCH" in stopped


def stand_in_output(stand_in, folder):
    stand_in.write(folder, {})
    return json.loads((folder / "profiles.yml").read_text())["demo"]["outputs"]["dev"]


@pytest.mark.parametrize("adapter", ["clickhouse", "spark", "teradata"])
def test_an_adapter_with_no_databases_is_given_none(tmp_path, adapter):
    target, _ = target_of(write_project(tmp_path, {}, "postgres"), adapter=adapter)
    assert "database" not in stand_in_output(StandInProfile(target), tmp_path)


def test_spark_parses_with_no_driver(tmp_path):
    env = StandInProfile(default_target("spark", None, "demo")).write(tmp_path, {})
    assert (tmp_path / env["PYTHONPATH"] / "pyspark.py").read_text() == ""


def test_the_stand_in_follows_an_unknown_adapter_and_takes_the_blame(tmp_path):
    stand_in = StandInProfile(default_target("novel", None, "demo"))
    refusal = 'Runtime Error\n  Credentials in profile "demo", target "dev" invalid: '
    assert not stand_in.adapt_to("Compilation Error in model a")
    assert not stand_in.adapt_to(refusal + "Runtime Error\n Could not find adapter type novel!")
    assert stand_in.adapt_to(refusal + "'paths' is a required property")
    assert stand_in.adapt_to(refusal + "'assay' is not of type 'object'")
    assert stand_in.adapt_to(refusal + "database must be omitted or have the same value as schema.")
    output = stand_in_output(stand_in, tmp_path)
    assert (output["paths"], "database" in output) == ({}, False)
    with pytest.raises(AssayError, match="not your project's"):
        stand_in.adapt_to(refusal + "'database' is a required property")
