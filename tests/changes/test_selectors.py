"""`state:` and selectors.yml, against `dbt ls`."""

import json
import shutil
import subprocess

import pytest
from support import cli
from support.projects import load, write_files

from assay.project.selection import Selector
from assay.unit.suite import select_tests

SELECTORS = """
    selectors:
      - name: text
        definition: 1+priced
      - name: short
        definition: {fqn: staged}
      - name: full
        definition: {method: source, value: raw, children: true, children_depth: 1, exclude: [rated]}
      - name: either
        default: "{{ (target.name == 'dev') | as_bool }}"
        definition:
          union:
            - {method: selector, value: short}
            - intersection: [source:raw.people+, {path: models}]
            - exclude: [signed]
      - name: around
        definition: {method: fqn, value: staged, childrens_parents: true}
    """
CONFIGS = """
models:
  demo:
    +materialized: "{{ 'table' if var('prod', false) else 'view' }}"
    +persist_docs: {relation: true}
"""
SNAPSHOT = """
    {% snapshot NAME %}
    {{ config(unique_key='id', strategy='check', check_cols='all') }} select 1 as id
    {% endsnapshot %}
    """
BEFORE = {
    **{f"models/{name}.sql": "select 1 as id\n" for name in ("told", "aliased", "tagged", "bound", "still")},
    "models/more.yml": "models: [{name: told, description: old}]",
    "seeds/same.csv": "id\n1\n",
    "snapshots/both.sql": SNAPSHOT.replace("NAME", "kept") + SNAPSHOT.replace("NAME", "altered"),
}
AFTER = {
    "models/signed.sql": "select 1 as a from {{ source('raw', 'people') }}",
    "models/fresh.sql": "select 1 as id",
    "models/sources.yml": "sources: [{name: raw, tables: [{name: events}, {name: people, identifier: x}]}]",
    "models/more.yml": """
        models:
          - {name: told, description: new}
          - {name: aliased, config: {alias: other}}
          - {name: tagged, config: {tags: [a]}}
          - {name: bound, config: {contract: {enforced: true}}, columns: [{name: id, data_type: int}]}
        """,
    "macros/duck.sql": "{% macro duckdb__cents(x) %}1{% endmacro %}",
    "seeds/codes.csv": "code\nb\n",
    "tests/fixtures/one_event.csv": "id,amount\n1,3\n",
    "snapshots/both.sql": SNAPSHOT.replace("NAME", "kept")
    + SNAPSHOT.replace("NAME", "altered").replace("1", "2"),
    "selectors.yml": SELECTORS,
}
STATES = ["new", "old", "modified", "modified+", "unmodified"]
PARTS = ["body", "configs", "relation", "macros", "contract", "persisted_descriptions"]


@pytest.fixture(scope="module")
def changed(committed, tmp_path_factory):
    folder = shutil.copytree(committed, tmp_path_factory.mktemp("state") / "project")
    shutil.rmtree(folder / "assay_tests")
    write_files(folder, BEFORE | {"dbt_project.yml": (folder / "dbt_project.yml").read_text() + CONFIGS})
    subprocess.run(["dbt", "parse", "-q", "--target-path=old", "--vars={prod: true}"], cwd=folder, check=True)
    return write_files(folder, AFTER)


def by_dbt(folder, *words):
    command = ["dbt", "ls", "-q", "--state=old", "--output=json", "--output-keys=unique_id", *words]
    lines = subprocess.run(
        command, cwd=folder, check=True, capture_output=True, text=True
    ).stdout.splitlines()
    return {json.loads(line)["unique_id"] for line in lines if line.startswith("{")}


def by_assay(folder, selector):
    project = load(folder, state=folder / "old")
    tests = select_tests(project, [selector]).tests
    return Selector(project).select([selector]) | {test.unique_id for test in tests}


@pytest.mark.slow
@pytest.mark.parametrize("state", [*STATES, *(f"modified.{part}" for part in PARTS)])
def test_state_selects_what_dbt_does(changed, state):
    expected = by_dbt(changed, "-s", f"state:{state}")
    assert expected
    assert by_assay(changed, f"state:{state}") == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["text", "short", "full", "either", "around"])
def test_a_named_selector_selects_what_dbt_does(changed, name):
    assert by_assay(changed, f"selector:{name}") == by_dbt(changed, "--selector", name)


def test_the_default_selector_holds_until_something_else_is_selected(project):
    write_files(project, {"selectors.yml": SELECTORS})
    assert cli.statuses(project).keys() == {"stages", "rates"}
    assert cli.statuses(project, "--selector", "short").keys() == {"stages"}
    assert cli.statuses(project, "--exclude", "staged").keys() == {"prices", "rates", "signs", "names"}


def test_state_sees_an_edit_to_plain_sql_and_passes_if_there_is_none(project):
    shutil.rmtree(project / "assay_tests")
    subprocess.run(["dbt", "parse", "-q", "--target-path=old"], cwd=project, check=True)
    words = ("-s", "state:modified", "--state", "old")
    assert [cli.run(project, each, *words).exit_code for each in ("test", "dry-run", "lint", "mutate")] == [
        0
    ] * 4
    write_files(project, {"models/staged.sql": "select id, 5 as amount from {{ source('raw', 'events') }}"})
    assert cli.statuses(project, *words) == {"stages": "fail"}


@pytest.mark.parametrize(
    ("definition", "words", "message"),
    [
        ("staged", "--selector on", "has no selector 'on'"),
        (
            "{method: selector, value: one}",
            "--selector one",
            "selectors.yml:1: The selector 'one' is defined by",
        ),
        ("{method: tag, children: true}", "--selector one", "selectors.yml:1: This needs a 'value'"),
        ("{tag: [a, b]}", "--selector one", "Put several under 'union'"),
        ("staged", "--selector one -s staged", "not both"),
        ("staged", "-s state:modified", "needs --state"),
        ("staged", "-s state:modifed --state .", "Did you mean 'modified'"),
        ("staged", "-s state:new --state nowhere", "--state cannot be read"),
    ],
)
def test_a_mistake_is_named(project, definition, words, message):
    write_files(project, {"selectors.yml": f"selectors: [{{name: one, definition: {definition}}}]"})
    outcome = cli.run(project, "dry-run", *words.split())
    assert (outcome.exit_code, message in outcome.stderr) == (2, True), outcome.stderr
