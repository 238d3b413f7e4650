import shutil

import pytest
from support.commands import commit_all, git
from support.projects import load, write_project

PROJECT = "name: demo\nprofile: demo\nvars: {rate: 2, unused: 1}\n"
FILES = {
    "dbt_project.yml": PROJECT,
    ".gitignore": "target/\nlogs/\n.user.yml\n",
    "models/sources.yml": "sources: [{name: raw, tables: [{name: events}, {name: people}]}]\n",
    "models/staged.sql": "select id, amount from {{ source('raw', 'events') }}\n",
    "models/priced.sql": "select id, {{ outer_cents('amount') }} as cents from {{ ref('staged') }}\n",
    "models/rated.sql": "select id, id * {{ var('rate') }} as n from {{ source('raw', 'people') }}\n",
    "models/named.sql": "select code from {{ ref('codes') }}\n",
    "models/signed.sql": """
        select
          case when id > 0 then 1 else 0 end as a,
          id as b
        from {{ source('raw', 'people') }}
        """,
    "seeds/codes.csv": "code\na\n",
    "macros/cents.sql": """
        {% macro outer_cents(x) %}{{ cents(x) }}{% endmacro %}
        {% macro cents(x) %}{{ return(adapter.dispatch('cents')(x)) }}{% endmacro %}
        {% macro default__cents(x) %}{{ x }} * 100{% endmacro %}
        """,
    "macros/spare.sql": "{% macro spare() %}1{% endmacro %}\n",
    "tests/fixtures/one_event.csv": "id,amount\n1,2\n",
    "models/staged.yml": """
        unit_tests:
          - name: stages
            model: staged
            given: [{input: "source('raw', 'events')", format: csv, fixture: one_event}]
            expect: {rows: [{id: 1, amount: 2}]}
        """,
    "models/priced.yml": """
        unit_tests:
          - name: prices
            model: priced
            given: [{input: ref('staged'), rows: [{id: 1, amount: 2}]}]
            expect: {rows: [{cents: 200}]}
        """,
    "models/rated.yml": """
        unit_tests:
          - name: rates
            model: rated
            given: [{input: "source('raw', 'people')", rows: [{id: 3}]}]
            expect: {rows: [{n: 6}]}
          - name: signs
            model: signed
            given: [{input: "source('raw', 'people')", rows: [{id: 3}]}]
            expect: {rows: [{a: 1}]}
        """,
    "assay_tests/named.yml": """
        unit_tests:
          - {name: names, model: named, given: [], expect: {rows: [{code: a}]}}
        """,
}


@pytest.fixture(scope="package")
def committed(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("committed"), FILES)
    load(folder)
    git(folder, "init", "-b", "main")
    commit_all(folder)
    git(folder, "switch", "-c", "work")
    return folder


@pytest.fixture
def project(committed, tmp_path):
    """On a branch that has changed nothing yet. Its parse is cached."""
    return shutil.copytree(committed, tmp_path / "a project")
