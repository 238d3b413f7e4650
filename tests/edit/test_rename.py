import pytest
from support.projects import load, write_project

from assay.edit.apply import apply
from assay.edit.changes import CannotEdit
from assay.edit.move import move_model
from assay.edit.rename import rename_model

# Each @ is the model's name, before the rename and after it.
NAMING = {
    "dbt_project.yml": """
name: demo
profile: demo
models:
  demo:
    @:  # its own
      +tags: [kept]
""",
    "models/child.sql": """
-- ref('old') in prose, and {# {{ ref('old') }} #}
-- depends_on: {{ ref("demo", "@") }}
select old.id, 'old' as t from {{ ref( '@' ) }} as old, {{ source('raw', 'older') }}
join {{ custom_ref('@', test_input='test_input_@') }} using (id)
""",
    "models/by_macro.sql": "select * from {{ the_model() }}",
    "models/snake.py": "def model(dbt, session):\n    return dbt.ref('@')\n",
    "macros/m.sql": """
{% macro the_model() %}{{ return(ref('@')) }}{% endmacro %}
{% macro custom_ref(model, test_input) %}{{ ref(model) }}{% endmacro %}
{% macro cases() %}
  {% call dbt_unit_testing.test('@', 'a case') %}
    {% call dbt_unit_testing.mock_ref('@', {'input_format': 'csv'}) %}{% endcall %}
  {% endcall %}
{% endmacro %}
""",
    "analyses/a.sql": "select * from {{ ref('@') }}",
    "tests/t.sql": "select * from {{ ref('@') }}",
    "snapshots/s.yml": """
snapshots:
  - name: history
    relation: ref('@')
    config: {strategy: check, unique_key: id, check_cols: all}
""",
    "models/@.yml": "models:\n  - name: '@'  # why\n    description: ref('old')\n",
    "models/rest.yml": """
sources: [{name: raw, tables: [{name: older}]}]
models:
  - name: child
    columns:
      - name: old
        data_tests:
          - relationships: {arguments: {to: "ref(\\"@\\")", field: id}}
exposures:
  - {name: board, type: dashboard, owner: {name: x}, depends_on: ['ref(''@'')']}
unit_tests:
  - name: u
    model: child
    given: [{input: ref('@'), rows: [{t: "ref('old')"}]}]
    expect: {rows: []}
""",
    "assay_tests/t.yml": "unit_tests:\n  - {name: v, model: @, expect: {rows: []}}\n",
    "seeds/test_input_@.csv": "id\n1\n",
    "seeds/s.yml": "seeds:\n  - name: test_input_@\n",
    "selectors.yml": """
selectors:
  - name: old
    definition: {union: ["+@", "tag:old", {method: path, value: models/@.sql}]}
""",
}


def named(name):
    return {path.replace("@", name): text.replace("@", name).encode() for path, text in NAMING.items()}


def model(project, name):
    return next(node for node in project.nodes.values() if node.name == name)


def test_a_rename_follows_every_reference_and_keeps_the_relation(tmp_path):
    project = load(write_project(tmp_path, named("old") | {"models/old.sql": "select 1 as id"}))
    apply(tmp_path, rename_model(project, model(project, "old"), "new"))
    assert {path: (tmp_path / path).read_bytes() for path in named("new")} == named("new")
    after = load(tmp_path)
    new = model(after, "new")
    assert (new.identifier, new.tags) == ("old", ("kept",))
    assert len(after.children[new.unique_id]) == len(project.children["model.demo.old"]) == 6


def test_versions_aliases_and_a_change_of_case(tmp_path):
    files = {
        "models/old_v1.sql": "{{ config(\n    materialized='table'\n) }}\nselect 1 as id",
        "models/old.sql": "select 2 as id",
        "models/all.yml": "models:\n  - name: old\n    versions: [{v: 1}, {v: 2, defined_in: old}]\n",
        "models/snake.py": 'def model(dbt, session):\n    """Doc."""\n    return dbt.ref("old", v=1)\n',
        "models/cte.sql": "with {{ include_ref(source='old') }} select * from old",
        "macros/m.sql": "{% macro include_ref(source, alias=none) %}{{ ref(source) }}{% endmacro %}",
    }
    project = load(write_project(tmp_path, files))
    renames = (rename_model(project, model(project, name), name.upper()) for name in ("old", "snake"))
    apply(tmp_path, [change for changes in renames for change in changes])
    renamed = (tmp_path / "models/cte.sql").read_text()
    assert renamed == "with {{ include_ref(source='OLD', alias='old') }} select * from old"
    assert {key: node.identifier for key, node in load(tmp_path).nodes.items()} == {
        "model.demo.OLD.v1": "old_v1",
        "model.demo.OLD.v2": "old_v2",
        "model.demo.SNAKE": "snake",
        "model.demo.cte": "cte",
    }


def test_what_cannot_be_followed_is_refused(tmp_path):
    says = {
        "looped": "outside ref",
        "built": "cannot be rewritten",
        "shop_west": "may name 'shop_west'",
        "passed": "may name 'passed'",
        "starred": "selector 'star\\*'",
        "both": "for a folder",
        "picked": "selector 'picked'",
        "open": "public",
        "tested": "unique_tested_id",
    }
    files = {f"models/{name}.sql": "select 1 as id" for name in [*says, "both/inner", "picked/within"]} | {
        "dbt_project.yml": "name: demo\nprofile: demo\nmodels: {demo: {both: {+tags: x}}}",
        "models/a.sql": "{% for m in ['looped'] %}{{ ref(m) }}{% endfor %} {{ ref('bu' ~ 'ilt') }}",
        "models/b.sql": "{% if var('x', 0) %}{{ ref('shop_' ~ var('x')) }}{% endif %}",
        "models/c.sql": "{% if false %}{{ read('passed') }}{% endif %}",
        "macros/m.sql": "{% macro read(name) %}{{ ref(name) }}{% endmacro %}",
        "models/a.yml": """
            models:
              - {name: open, config: {access: public}}
              - {name: tested, columns: [{name: id, data_tests: [unique]}]}
        """,
        "selectors.yml": "selectors: [{name: s, definition: {union: [star*, picked, unique_tested_id]}}]",
    }
    project = load(write_project(tmp_path, files))
    for name, reason in says.items():
        with pytest.raises(CannotEdit, match=reason):
            rename_model(project, model(project, name), "new")
    with pytest.raises(CannotEdit, match="has the name"):
        rename_model(project, model(project, "a"), "BUILT")


def test_a_move_takes_the_models_own_settings_and_yaml(tmp_path):
    files = {
        "dbt_project.yml": "name: demo\nprofile: demo\nmodels:\n  demo:\n    a:\n      +tags: [kept]\n",
        "models/a.sql": "select 1 as id",
        "models/a.yml": "models: [{name: a}]",
    }
    project = load(write_project(tmp_path, files))
    apply(tmp_path, move_model(project, model(project, "a"), "models/marts/a.sql"))
    after = load(tmp_path)
    assert after.files_of(model(after, "a")) == ("models/marts/a.sql", "models/marts/a.yml")
    assert model(after, "a").tags == ("kept",)
