"""What Windows does differently, as far as another system can imitate it."""

import json
import os
from types import SimpleNamespace

import pytest
from support import cli
from support.commands import call
from support.projects import load, write_project

from assay.core import workers
from assay.dbt import environment
from assay.dbt.options import ProjectOptions
from assay.reparse.load import load_project

FILES = {
    "dbt_project.yml": "name: demo\nprofile: demo\n",
    "macros/text/shout.sql": "{% macro shout(text) %}upper('{{ text }}'){% endmacro %}",
    "models/marts/sales/places.sql": "select {{ shout(env_var('shop_region', 'none')) }} as region",
    "models/marts/sales/all.yml": """
        models: [{name: places, columns: [{name: region, data_tests: [unique]}]}]
        unit_tests:
          - name: is_north
            model: places
            given: []
            expect: {rows: [{region: NORTH}]}
    """,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("project"), FILES)


def test_names_of_environment_variables_ignore_case_only_there(folder, monkeypatch):
    monkeypatch.setenv("SHOP_REGION", "north")
    assert cli.statuses(folder) == {"is_north": "fail"}

    monkeypatch.setattr(environment, "_IGNORES_CASE", True)
    assert cli.statuses(folder) == {"is_north": "pass"}
    key = load(folder).parse_key
    monkeypatch.setenv("SHOP_REGION", "south")
    assert load(folder).parse_key != key


def test_a_manifest_with_backslashes_gives_the_same_project(folder, tmp_path):
    call(folder, "dbt", "parse", "--target-path", tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_bytes())
    for entry in (*manifest["nodes"].values(), *manifest["macros"].values()):
        for key in filter(entry.get, ("path", "original_file_path", "patch_path")):
            entry[key] = entry[key].replace("/", "\\").replace(":\\\\", "://")
    (tmp_path / "windows.json").write_text(json.dumps(manifest))

    here, there = (
        load_project(ProjectOptions(folder, manifest=tmp_path / name))
        for name in ("manifest.json", "windows.json")
    )
    assert there.nodes["model.demo.places"].entry == here.nodes["model.demo.places"].entry
    assert there.macros["macro.demo.shout"].path == "macros/text/shout.sql"
    assert there.load_rest() == here.load_rest()


def test_a_large_run_in_threads_gives_each_test_its_own_verdict(tmp_path, monkeypatch):
    tests = [
        {
            "name": f"t{n}",
            "model": f"m{n % 5}",
            "given": [{"input": "ref('base')", "rows": [{"id": n}]}],
            "expect": {"rows": [{"id": n + n % 5 + (n % 3 == 0)}]},
        }
        for n in range(60)
    ]
    models = {f"models/m{n}.sql": f"select id + {n} as id from {{{{ ref('base') }}}}" for n in range(5)}
    others = {"models/base.sql": "select 1 as id", "models/all.yml": json.dumps({"unit_tests": tests})}
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(os, "cpu_count", lambda: 4)

    found = cli.statuses(write_project(tmp_path, models | others, "postgres"))
    assert found == {f"t{n}": "pass" if n % 3 else "fail" for n in range(60)}


def test_lint_takes_a_profile_on_another_drive(folder, monkeypatch):
    def across_drives(path, start=None):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    before = cli.run(folder, "lint", "--preset", "ona").exit_code
    monkeypatch.setattr(os.path, "relpath", across_drives)
    assert cli.run(folder, "lint", "--preset", "ona").exit_code == before
