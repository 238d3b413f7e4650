"""A CI job restores target/assay under another checkout and environment, where every file is new."""

import shutil

import pytest
from support import cli
from support.projects import write_files, write_project

from assay.dbt.program import Program

TESTS = """
    unit_tests:
      - {name: it, model: m, given: [{input: ref('parent'), rows: [{id: 1}]}], expect: {rows: [{n: 2}]}}
    sources: [{name: raw, tables: [{name: unread}]}]
    """
MODEL = "select {{ helpers.double('id') }} as n from {{ ref('parent') }}"
FILES = {
    "packages.yml": "packages: [{local: shared}]",
    "shared/dbt_project.yml": "name: helpers",
    "shared/macros/m.sql": "{% macro double(x) %}{{ x }} * 2{% endmacro %}",
    "models/parent.sql": "select 1 as id",
    "models/m.sql": MODEL,
    "models/m.yml": TESTS,
}
COMMANDS = (["test"], ["dry-run"], ["lint", "--preset", "dbt-labs"])
LAUNCHER = "#!{python}\nimport sys\nfrom dbt.cli.main import cli\nsys.exit(cli())\n"


def check_out(folder):
    profile = f"demo: {{target: dev, outputs: {{dev: {{type: duckdb, path: '{folder / 'db.duckdb'}'}}}}}}"
    write_project(folder, FILES | {"profiles.yml": profile})
    shutil.copytree(folder / "shared", folder / "dbt_packages/helpers")
    return folder


def cached(folder):
    return {file: file.read_bytes() for file in (folder / "target/assay").rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = check_out(tmp_path_factory.mktemp("first"))
    return folder, [cli.run(folder, *command).exit_code for command in COMMANDS]


@pytest.fixture
def restored(first, tmp_path):
    folder = check_out(tmp_path / "second")
    shutil.copytree(first[0] / "target/assay", folder / "target/assay", copy_function=shutil.copy)
    return folder


def test_nothing_is_worked_out_again(first, restored):
    before = cached(restored)
    assert [cli.run(restored, *command).exit_code for command in COMMANDS] == first[1]
    assert cached(restored) == before


@pytest.mark.parametrize("path", ["models/m.sql", "dbt_packages/helpers/macros/m.sql"])
def test_a_later_commit_gets_its_own_verdict(restored, path):
    text = (restored / path).read_text()
    write_files(restored, {path: text.replace("* 2", "* 3").replace("'id'", "'-id'")})
    assert cli.statuses(restored) == {"it": "fail"}


def test_dbt_is_known_by_its_versions_and_not_by_its_place(tmp_path):
    def installed(name, version, launcher=LAUNCHER):
        files = {
            "bin/dbt": launcher.format(python=tmp_path / name / "bin/python"),
            f"lib/python3.12/site-packages/dbt_core-{version}.dist-info/METADATA": "",
        }
        write_files(tmp_path / name, files)
        return Program(tmp_path / name / "bin/dbt").fingerprint

    assert installed("one", "1.11.0") == installed("another", "1.11.0") != installed("newer", "1.11.1")
    assert installed("wrapper", "1.11.0", "exec a") != installed("other wrapper", "1.11.0", "exec b")
