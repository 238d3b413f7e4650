"""A parse that starts from dbt's last one gives what a fresh parse does."""

import json
import os
import shutil

import pytest
from support.projects import write_project

from assay.core.errors import AssayError
from assay.dbt.layout import read_package
from assay.dbt.parse import parse
from assay.dbt.parse_input import read_parse_input
from assay.dbt.profile import default_target
from assay.dbt.program import Program, find_program
from assay.workspace.cache import Memo
from assay.workspace.disk import Disk
from assay.workspace.overlay import Overlay

SECRET = "a-token-of-the-user"
PROJECT = "name: demo\nprofile: demo\n"
YAML = """
models:
  - name: a
    config: {tags: [one]}
    columns: [{name: id, data_tests: [unique, not_null]}]
  - name: b
    columns: [{name: id, data_tests: [{relationships: {arguments: {to: "ref('lone')", field: id}}}]}]
"""
SOURCES = "sources: [{name: raw, tables: [{name: t, columns: [{name: id, data_tests: [unique]}]}]}]"
FILES = {
    "dbt_project.yml": PROJECT,
    "macros/m.sql": "{% macro suffix() %}x{% endmacro %}",
    "macros/names.sql": "{% macro generate_alias_name(c, node) %}{{ node.name ~ suffix() }}{% endmacro %}",
    "models/staging/a.sql": "{% set token = env_var('TOKEN') %} select id from {{ source('raw', 't') }}",
    "models/marts/b.sql": "select id from {{ ref('a') }}",
    "models/lone.sql": "select 1 as id",
    "models/off.sql": "{{ config(enabled=false) }} select 1",
    "models/models.yml": YAML,
    "models/sources.yml": SOURCES,
    "models/waiting.yml": "models: [{name: later, description: Described before it exists.}]",
    "models/stale.yml": "models: [{name: gone, columns: [{name: id, data_tests: [unique]}]}]",
    "macros/inner.sql": "{% macro default__inner_tag() %}one{% endmacro %}",
    "macros/outer.sql": "{% macro outer_tag() %}{{ adapter.dispatch('inner_tag')() }}{% endmacro %}",
    "models/tagged.sql": "{{ config(tags=[outer_tag()]) }} select 1",
}
PARTIAL, FRESH = ["--partial-parse"], ["--no-partial-parse"]


def parsed(workspace, caches):
    """The result or the error, and how dbt was started."""
    modes, run = [], Program.run

    def spy(program, arguments, *rest):
        modes.extend(each for each in arguments if each.endswith("partial-parse"))
        return run(program, arguments, *rest)

    inputs = read_parse_input(workspace, [read_package(workspace, "", str)], Memo(caches / "files"))
    target, env = default_target("duckdb", None, "demo"), {**os.environ, "TOKEN": SECRET}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Program, "run", spy)
        try:
            content = parse(inputs, find_program(None), target, {}, env, caches, lambda: None)
        except AssayError as error:
            return error.message, modes
    return [json.loads(line) for line in content.splitlines()], modes


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("partial"), FILES)
    assert parsed(Disk(folder), folder / "caches")[1] == FRESH
    return folder, (folder / "caches/dbt-state").read_bytes()


@pytest.fixture
def caches(kept):
    (kept[0] / "caches/dbt-state").write_bytes(kept[1])
    return kept[0] / "caches"


def edited(folder, files):
    write_project(folder, {path: text for path, text in (FILES | files).items() if text is not None})
    return Disk(folder)


EDITS = {
    "a new model, a moved one and YAML": (
        {
            "models/new.sql": "select * from {{ ref('b') }}",
            "models/staging/a.sql": None,
            "models/a.sql": FILES["models/staging/a.sql"],
            "models/models.yml": YAML.replace("config: {tags: [one]}", "description: A") + "  - name: new\n",
            "models/sources.yml": SOURCES.replace("unique", "not_null"),
        },
        PARTIAL,
    ),
    "a folder's config": (
        {"dbt_project.yml": PROJECT + "models: {demo: {staging: {+schema: s, +tags: [two]}}}"},
        PARTIAL,
    ),
    "a macro that takes over a dispatched call": (
        {"macros/new.sql": "{% macro duckdb__inner_tag() %}two{% endmacro %}"},
        PARTIAL,
    ),
    "a macro's body": ({"macros/inner.sql": FILES["macros/inner.sql"].replace("one", "two")}, PARTIAL),
    "a macro that names every model": ({"macros/m.sql": "{% macro suffix() %}y{% endmacro %}"}, FRESH),
    "a model that YAML was waiting for": ({"models/later.sql": "select 1"}, PARTIAL + FRESH),
    "a model that only a test refers to is deleted": ({"models/lone.sql": None}, PARTIAL + FRESH),
    "a parent is disabled": ({"models/lone.sql": FILES["models/off.sql"]}, PARTIAL + FRESH),
}


@pytest.mark.parametrize(("files", "modes"), EDITS.values(), ids=EDITS)
def test_it_equals_a_fresh_parse(caches, tmp_path, files, modes):
    workspace = edited(tmp_path / "project", files)
    result, started = parsed(workspace, caches)
    assert started == modes
    if modes == PARTIAL:
        assert result == parsed(workspace, tmp_path / "empty")[0]


def test_unsaved_text_starts_from_the_disks_parse_and_leaves_it_alone(kept, caches):
    (core, _), modes = parsed(Overlay(Disk(kept[0]), {"models/new.sql": "select 1"}), caches)
    assert (modes, "model.demo.new" in core["nodes"]) == (PARTIAL, True)
    assert (caches / "dbt-state").read_bytes() == kept[1]


def test_dbt_is_never_given_a_state_that_came_from_elsewhere(kept, caches, tmp_path):
    assert parsed(Disk(kept[0]), shutil.copytree(caches, tmp_path / "restored"))[1] == FRESH


def test_the_values_of_variables_are_not_stored(kept):
    assert b"TOKEN" in kept[1]
    assert SECRET.encode() not in kept[1]
