import subprocess

import pytest
from support.projects import write_project

FILES = {
    "dbt_project.yml": "name: demo\nprofile: demo\n",
    "models/schema.yml": """
        sources:
          - name: raw
            tables: [{name: events}, {name: people}]
        models:
          - name: staged
            columns:
              - {name: id, data_tests: [unique]}
              - {name: amount, data_tests: [not_null]}
          - name: totals
            columns:
              - name: total
                data_tests: [not_null]
              - name: id
                data_tests:
                  - relationships: {name: known_id, arguments: {to: ref('staged'), field: id}}
          - name: dim
            latest_version: 2
            versions: [{v: 1}, {v: 2}]
        exposures:
          - {name: board, type: dashboard, owner: {name: finance}, depends_on: [ref('totals')]}
        unit_tests:
          - name: adds_up
            model: totals
            given: [{input: ref('starred'), rows: [{id: 1, amount: 2, status: paid}]}]
            expect: {rows: [{total: 2}]}
        """,
    "seeds/payments.csv": "id,cents,status,note\n1,100,paid,a\n",
    "models/staged.sql": "select id, cents * 2 as amount, status, note from {{ ref('payments') }}",
    "models/starred.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('staged') }}",
    "models/totals.sql": """
        select id, sum(amount) as total from {{ ref('starred') }} where status = 'paid' group by 1
        """,
    "models/opened.sql": "select * from {{ source('raw', 'events') }}",
    "models/growing.sql": """
        {{ config(materialized='incremental') }}
        select id, seen, payload.city as city from {{ ref('opened') }} as o
        {% if is_incremental() %} where seen > (select max(seen) from {{ this }}) {% endif %}
        """,
    "models/either.sql": """
        select name, 1 as "a""<b>]"
        from {{ ref('opened') }} e join {{ source('raw', 'people') }} p on e.id = p.id
        """,
    "models/outside.sql": "select x from elsewhere.things",
    "models/garbled.sql": "select from from ( {{ source('raw', 'people') }}",
    "models/dim_v1.sql": "select cents as price from {{ ref('payments') }}",
    "models/dim_v2.sql": "select id as price from {{ ref('payments') }}",
    "snapshots/history.sql": """
        {% snapshot history %}
        {{ config(target_schema='s', unique_key='id', strategy='check', check_cols='all') }}
        select id, price from (select 1 as id, price from {{ ref('dim', v=1) }})
        {% endsnapshot %}
        """,
    "tests/no_refunds.sql": "select id from {{ ref('totals') }} where total < 0",
    "models/step_0.sql": "select 1 as a, 2 as b",
    **{
        f"models/step_{n}.sql": f"select a + b as a, a - b as b from {{{{ ref('step_{n - 1}') }}}}"
        for n in range(1, 21)
    },
}


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("lineage"), FILES)
    subprocess.run(["dbt", "parse", "-q"], cwd=folder, check=True)
    return folder
