"""No edit gives a stale result, and the usual edits never start dbt."""

import json
import shutil

import pytest
from support import cli
from support.projects import write_files, write_project

from assay.dbt.skeleton import skeleton

PROFILES = """
    demo:
      target: dev
      outputs: {dev: {type: duckdb, schema: one}, prod: {type: duckdb, schema: two}}
    """
# Each value passes through the parse, where a stale cache would hold on to it.
MODEL = """
    {{ config(meta={'var': var('v'), 'env': env_var('ASSAY_TEST_VALUE'), 'macro': own()}) }}
    select 'one' as model, '{{ model.config.meta.var }}' as var, '{{ model.config.meta.env }}' as env,
      '{{ model.config.meta.macro }}' as macro, '{{ helpers.shared() }}' as package,
      '{{ this.schema }}' as target,
      '{{ helpers.dispatched() }}' as shadowed, fixture, seed
    from {{ source('raw', 'rows') }}, {{ ref('words') }}
    """
PROJECT = """
    name: demo
    profile: demo
    vars: {v: one}
    dispatch: [{macro_namespace: helpers, search_order: [demo, helpers]}]
    """
PACKAGE = """
    {% macro shared() %}one{% endmacro %}
    {% macro dispatched() %}{{ return(adapter.dispatch('dispatched', 'helpers')()) }}{% endmacro %}
    {% macro default__dispatched() %}one{% endmacro %}
    """
COLUMNS = ("model", "var", "env", "macro", "package", "target", "shadowed", "fixture", "seed")


def tests_expecting(**changed):
    given = [
        {"input": "source('raw', 'rows')", "format": "csv", "fixture": "rows"},
        {"input": "ref('words')"},
    ]
    test = {
        "name": "it",
        "model": "m",
        "given": given,
        "expect": {"rows": [dict.fromkeys(COLUMNS, "one") | changed]},
    }
    return f"sources: [{{name: raw, tables: [{{name: rows}}]}}]\nunit_tests:\n  - {json.dumps(test)}\n"


tests_expecting.__test__ = False
FILES = {
    "dbt_project.yml": PROJECT,
    "profiles.yml": PROFILES,
    "packages.yml": "packages: [{local: dbt_packages/helpers}]",
    "dbt_packages/helpers/dbt_project.yml": "name: helpers",
    "dbt_packages/helpers/macros/m.sql": PACKAGE,
    "macros/own.sql": "{% macro own() %}one{% endmacro %}",
    "models/m.sql": MODEL,
    "models/m.yml": tests_expecting(),
    "seeds/words.csv": "seed\none\n",
    "tests/fixtures/rows.csv": "fixture\none\n",
}


@pytest.fixture(scope="module")
def cached(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("fresh"), FILES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASSAY_TEST_VALUE", "one")
        assert cli.statuses(folder) == {"it": "pass"}
    return folder


@pytest.fixture
def project(cached, tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_TEST_VALUE", "one")
    return shutil.copytree(cached, tmp_path / "copy")


def starts_dbt(outcome):
    return "Parsing with dbt" in outcome.stderr


@pytest.mark.parametrize(
    ("column", "files", "arguments", "needs_dbt"),
    [
        ("model", {"models/m.sql": MODEL.replace("'one'", "-- a note\n    'two'")}, [], False),
        ("fixture", {"tests/fixtures/rows.csv": "fixture\ntwo\n"}, [], False),
        ("seed", {"seeds/words.csv": "seed\ntwo\n"}, [], False),
        ("macro", {"macros/own.sql": "{% macro own() %}two{% endmacro %}"}, [], True),
        ("shadowed", {"macros/new.sql": "{% macro default__dispatched() %}two{% endmacro %}"}, [], True),
        ("package", {"dbt_packages/helpers/macros/m.sql": PACKAGE.replace("one", "two", 1)}, [], True),
        ("var", {"dbt_project.yml": PROJECT.replace("one", "two")}, [], True),
        ("var", {}, ["--vars", "{v: two}"], True),
        ("target", {}, ["--target", "prod"], True),
        ("env", {}, [], True),
    ],
)
def test_an_edit_shows_at_once(project, monkeypatch, column, files, arguments, needs_dbt):
    write_files(project, files)
    if column == "env":
        monkeypatch.setenv("ASSAY_TEST_VALUE", "two")
    outcome = cli.run(project, "test", *arguments)
    assert (outcome.exit_code, starts_dbt(outcome)) == (1, needs_dbt), outcome.output
    write_files(project, {"models/m.yml": tests_expecting(**{column: "two"})})
    outcome = cli.run(project, "test", *arguments)
    assert (outcome.exit_code, starts_dbt(outcome)) == (0, False), outcome.output


def test_a_variable_that_the_project_does_not_name_is_not_in_the_key(project, monkeypatch):
    monkeypatch.setenv("SOMETHING_ELSE", "1")
    assert not starts_dbt(cli.run(project, "test"))


def test_a_damaged_cache_is_made_again(project):
    for file in (project / "target" / "assay").iterdir():
        file.write_bytes(file.read_bytes().replace(b"one", b"two")[:-1])
    outcome = cli.run(project, "test")
    assert (outcome.exit_code, starts_dbt(outcome)) == (0, True)


def test_an_edited_parent_gives_its_new_columns(playground):
    test = "given: [{input: ref('parent'), rows: [{old: 1}]}]\nexpect: {rows: [{old: 1}]}"
    for parent, status in [("select 1 as old", "pass"), ("select 1 as new", "error")]:
        playground.write({"models/parent.sql": parent})
        assert playground.judge("select old from {{ ref('parent') }}", test)["status"] == status


@pytest.mark.parametrize(
    ("template", "matters"),
    [
        ("select TEXT from {{ ref('a') }}", False),
        ("{% if x %} TEXT {% endif %}{# TEXT #}", False),
        ("{% set a = 1 %} TEXT", False),
        ("{% set a %}x{% endset %} TEXT", False),
        ("{{ ref('TEXT') }}", True),
        ("{% set a %}TEXT{% endset %}{{ ref(a) }}", True),
        ("{% set a | replace(old='x', new='y') %}TEXT{% endset %}", True),
        ("{% set a %}{% set b = 1 %}{% if b %}TEXT{% endif %}{% endset %}", True),
        ("{% call m() %}TEXT{% endcall %}", True),
        ("{% macro m() %}{% raw %}TEXT{% endraw %}{% endmacro %}", True),
        ("{% for a in b recursive %}TEXT{{ ref(loop(a)) }}{% endfor %}", True),
    ],
)
def test_only_text_that_can_become_a_value_is_in_the_key(template, matters):
    assert (skeleton(template) != skeleton(template.replace("TEXT", "OTHER"))) == matters
