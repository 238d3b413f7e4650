"""After any series of edits, the watcher's verdicts are those of a fresh run."""

import json
import random
from collections import Counter

import pytest
from support.projects import load, write_files, write_project

from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.unit.runner import Runner
from assay.unit.suite import list_tests
from assay.unit.watch import Watcher

OWN_TESTS = """
    unit_tests:
      - {name: query, sql: "select n from {{ ref('base') }}", expect: {rows: [{n: %d}]}}
      - {name: seeded, sql: "select n from {{ ref('numbers') }}", expect: {format: csv, fixture: one}}
      - {name: chain, model: top, given: [], expect: {format: csv, fixture: one}}
      - name: of_graph
        sql: "select {{ '2' in graph.nodes['model.demo.base'].raw_code }} as has_two"
        expect: {rows: [{has_two: false}]}
    """
DBT_TESTS = """
    sources: [{name: raw, schema: main, tables: [{name: numbers}, {name: other}]}]
    unit_tests:
      - {name: base, model: base, given: [], expect: {format: csv, fixture: one}}
      - name: mocked
        model: top
        given: [{input: ref('middle'), format: csv, fixture: one}]
        expect: {rows: [{n: %d}]}
      - name: loaded
        model: loaded
        given: [{input: "source('raw', 'numbers')", rows: [{n: 1}]}]
        expect: {rows: [{n: 1}]}
    """
SAVED = {"source.demo.raw.numbers": {"columns": {"k": {"name": "k", "type": "integer", "index": 1}}}}
# The texts that each file can have. None removes it.
TEXTS = {
    "models/base.sql": ["select 1 as n", "select 2 as n", "select 1 as m", "select date '2024-01-01' as n"],
    "models/middle.sql": [
        "select * from {{ ref('base') }}",
        "select 1 as n from {{ ref('base') }}",
        "{{ config(materialized='ephemeral') }} select * from {{ ref('base') }}",
        "select 2 as n from {{ ref('numbers') }}",
    ],
    "models/top.sql": [
        "select n from {{ ref('middle') }}",
        "select n + {{ step() }} as n from {{ ref('middle') }}",
    ],
    "macros/step.sql": [f"{{% macro step() %}}{body}{{% endmacro %}}" for body in ("1", "0", "0 as m, 1")],
    "models/described.yml": [
        f"models: [{{name: middle, columns: [{{name: {name}, data_type: int}}]}}]" for name in "nk"
    ],
    "models/loaded.sql": ["select n from {{ source('raw', 'numbers') }}"],
    "seeds/numbers.csv": ["n\n1\n", "n\n2\n", "m\n1\n"],
    "tests/fixtures/one.csv": ["n\n1\n", "n\n2\n", None],
    "tests/fixtures/more/one.csv": [None, None, "n\n1\n"],
    "catalog.json": [None, None, json.dumps({"nodes": {}, "sources": SAVED})],
    "assay_tests/tests.yml": [OWN_TESTS % 1, OWN_TESTS % 2],
    "models/tests.yml": [DBT_TESTS % 1, DBT_TESTS % 2],
}


def save(folder, path, text):
    if text is None:
        (folder / path).unlink(missing_ok=True)
    else:
        write_files(folder, {path: text})


def verdicts(runner, tests):
    return {each.test.name: (each.status, each.message, each.position) for each in runner.run_all(tests)}


def shown_by(watcher):
    plan = watcher.plan()
    return {name: status.value for name, (status, _, _) in verdicts(plan.runner, plan.tests).items()}


def macro(name, body):
    return f"{{% macro {name}() %}}{body}{{% endmacro %}}"


def described(text):
    return f"models: [{{name: base, description: {text}}}]"


def case(name, model, given=""):
    return f"unit_tests: [{{name: {name}, model: {model}, given: [{given}], expect: {{rows: [{{n: 1}}]}}}}]"


def test_only_what_an_edit_can_reach_runs_again(tmp_path):
    files = {
        "macros/one.sql": macro("one", "{{ inner() }}"),
        "macros/inner.sql": macro("inner", "1 as n"),
        "models/base.sql": "select {{ one() }}",
        "models/base.yml": described("old"),
        "models/child.sql": "select * from {{ ref('base') }}",
        "models/other.sql": "select 1 as n",
        "models/a.yml": case("of_base", "base"),
        "models/b.yml": case("of_child", "child", "{input: ref('base'), rows: [{n: 1}]}"),
        "models/c.yml": case("of_other", "other"),
        "models/d.yml": case("of_new", "new"),
    }
    watcher = Watcher(ProjectOptions(project_dir=write_project(tmp_path, files)))
    assert shown_by(watcher) == {"of_base": "pass", "of_child": "pass", "of_other": "pass", "of_new": "error"}
    for path, text, expected in [
        ("models/base.yml", described("new"), {"of_base": "pass"}),
        ("macros/inner.sql", macro("inner", "2 as n"), {"of_base": "fail"}),
        ("macros/inner.sql", macro("inner", "1 as m"), {"of_base": "error", "of_child": "error"}),
        ("macros/inner.sql", macro("inner", "1 as n"), {"of_base": "pass", "of_child": "pass"}),
        ("models/new.sql", "select 1 as n", {"of_new": "pass"}),
        ("models/aa.yml", case("of_other", "other"), {"of_other": "error"}),
        ("models/aa.yml", None, {"of_other": "pass"}),
    ]:
        save(tmp_path, path, text)
        assert shown_by(watcher) == expected, (path, text)
    save(tmp_path, "models/c.yml", "unit_tests: [")
    with pytest.raises(AssayError):
        watcher.plan()
    save(tmp_path, "models/c.yml", files["models/c.yml"])
    assert shown_by(watcher) == {"of_other": "pass"}


@pytest.mark.parametrize("edits", [25, pytest.param(150, marks=pytest.mark.slow)])
def test_the_watcher_agrees_with_a_fresh_run(tmp_path, edits):
    rng, folder = random.Random(edits), write_project(tmp_path, {})
    for path, texts in TEXTS.items():
        save(folder, path, texts[0])
    watcher, shown, seen = Watcher(ProjectOptions(project_dir=folder)), {}, Counter()
    for step in range(edits):
        plan = watcher.plan()
        shown |= verdicts(plan.runner, plan.tests)
        project = load(folder)
        assert shown == verdicts(Runner(project), list_tests(project)), (step, plan.changed)
        seen.update(status.value for status, _, _ in shown.values())
        seen["skipped"] += len(shown) - len(plan.tests)
        for path in rng.sample(sorted(TEXTS), rng.choice([1, 1, 2])):
            save(folder, path, rng.choice(TEXTS[path]))
    assert min(seen[each] for each in ("pass", "fail", "error", "skipped")) > 5
