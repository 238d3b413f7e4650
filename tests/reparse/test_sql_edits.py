"""Which edits to SQL files need no dbt. Each result is compared with a fresh `dbt parse`."""

from support.parity import disagreements, fresh_parse, held_parse
from support.projects import write_files, write_project

from assay.dbt.options import ProjectOptions

MACROS = """
    {% macro cents(column) %}{{ column }} / 100{% endmacro %}
    {%- macro parent() -%} a {%- endmacro -%}
    {% macro generate_schema_name(custom, node) %}{{ custom or 'x' }}_{{ node.fqn | length }}{% endmacro %}
    """
FILES = {
    "dbt_project.yml": """
        name: demo
        profile: demo
        models: {demo: {+tags: all, marts: {+materialized: table, +schema: marts, +post-hook: "{{ this }}"}}}
        """,
    "macros/all.sql": MACROS,
    "models/a.sql": "select 1 as id",
    "models/b.sql": "select {{ cents('id') }} from {{ ref(parent()) }}",
    "models/c.sql": "select {{ cents('id') }}",
    "models/d.sql": "select 1 as id",
    "models/v_v1.sql": "select 1 as id",
    "models/all.yml": """
        models:
          - {name: c, config: {tags: [listed], meta: {a: 1}}, columns: [{name: id, data_tests: [unique]}]}
          - {name: v, versions: [{v: 1}]}
        """,
}
WITHOUT_DBT = [
    {"macros/all.sql": (MACROS := MACROS.replace("-%} a {%-", "-%} d {%-"))},
    {"macros/all.sql": (MACROS := MACROS.replace("/ 100", "/ {{ 10 * 10 }}"))},
    {"macros/all.sql": (MACROS := MACROS.replace("10 * 10", "ref('a')"))},
    {"models/v_v1.sql": "select * from {{ ref('a' if this.name == 'v_v1' else 'd') }}"},
    {"models/c.sql": "{{ config(tags='own', meta={'b': 2}, schema='other', materialized='ephemeral') }}"},
    {"models/c.sql": None, "models/marts/c.sql": "select * from {{ ref('v', v=1) }}"},
    {
        "models/marts/new.sql": "{{ one() }} {{ ref('c') }}",
        "macros/one.sql": "{% macro one() %}{% endmacro %}",
    },
    {"models/marts/new.sql": None, "models/renamed.sql": "select 1", "macros/one.sql": None},
]
WITH_DBT = [
    {"models/d.sql": "{{ config(enabled=false) }}"},  # b reads it
    {"models/d.sql": "{{ config(alias='a') }}"},
    {"models/d.sql": "select 1", "macros/all.sql": MACROS.replace("node.fqn", "node.refs")},
    {"models/d.sql": "select * from {{ ref('a') }}"},  # which now changes its schema
]


def test_edits_give_what_dbt_gives(tmp_path):
    options = ProjectOptions(project_dir=write_project(tmp_path, FILES))
    assert held_parse(options).facts
    for files in (*WITHOUT_DBT, *WITH_DBT):
        write_files(tmp_path, {path: text for path, text in files.items() if text is not None})
        for path in (path for path, text in files.items() if text is None):
            (tmp_path / path).unlink()
        held = held_parse(options)
        assert held.started_dbt == (files in WITH_DBT), (files, held.reason)
        assert disagreements(held, fresh_parse(options)) == [], files
