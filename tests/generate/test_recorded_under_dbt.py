"""Generated tests must pass under real dbt too, in the first build of a project that has no tables yet."""

import pytest
import yaml
from support import cli

pytestmark = pytest.mark.slow

SEEDS = {
    "seeds/raw_orders.csv": "id,customer_id,status,amount,ratio,ordered_on,paid_at,note,Group\n"
    "1,1,paid,10.5,0.5,2024-01-01,2024-01-01 10:00:00,x,a\n",
    "seeds/raw_customers.csv": "id,name,is_member\n1,Ann,true\n",
    "seeds/seeds.yml": """
        seeds:
          - name: raw_orders
            config:
              quote_columns: true
              column_types: {amount: "numeric(10, 2)", ratio: float8, paid_at: timestamp}
        """,
}
MODELS = {
    "orders": "select * from {{ ref('raw_orders') }}",
    "customers": "select * from {{ ref('raw_customers') }}",
    "sized": """
        select id, case when amount >= 100 then 'large' when amount > 9.99 then 'usual' end as size,
            amount * 1.10 as gross, amount / 3 as third, ratio / 3 as share, "Group" as "Order Group"
        from {{ ref('orders') }} where status in ('paid', 'no', '010')
        """,
    "totals": """
        select c.id, c.is_member, count(o.id) as orders, coalesce(sum(o.amount), 0) as total,
            avg(o.amount) as mean, max(o.paid_at) as last_paid
        from {{ ref('customers') }} c left join {{ ref('orders') }} o on o.customer_id = c.id
        group by 1, 2
        """,
    "on_totals": "select id, total * 2 as doubled from {{ ref('totals') }} where total > 10.50",
    "awkward": r"""
        select id, case when note = 'it''s "a\b": #1' then '{{ "{{" }} x }}' when note = '' then 'null'
            when note like '{{ "{%" }}' then note end as said
        from {{ ref('orders') }}
        """,
    "timed": """
        select id, paid_at - cast(ordered_on as timestamp) as wait, cast(paid_at as time) as at_time,
            date_trunc('month', paid_at) as month
        from {{ ref('orders') }} where paid_at >= '2024-03-01'
        """,
    "listed": """
        select customer_id, array_agg(status order by status) as statuses
        from {{ ref('orders') }} where status is not null group by 1
        """,
    "on_listed": "select customer_id, statuses[1] as head from {{ ref('listed') }} where customer_id > 1",
    "documents": """select id, cast('{"a": {"b": 1}}' as json) as body from {{ ref('orders') }}""",
    "on_documents": """
        select id, body -> 'a' as a from {{ ref('documents') }} where (body -> 'a' ->> 'kind') = 'visit'
        """,
    "inlined": "{{ config(materialized='ephemeral') }}select * from {{ ref('orders') }} where amount > 0",
    "on_inlined": "select * from {{ ref('inlined') }} where status <> 'void'",
    "growing": """
        {{ config(materialized='incremental') }}
        select id, ordered_on from {{ ref('orders') }}
        {% if is_incremental() %} where ordered_on > (select max(ordered_on) from {{ this }}) {% endif %}
        """,
    "switched": """
        select id from {{ ref('orders') }} {% if var('only_paid', false) %} where status = 'paid' {% endif %}
        """,
    "stamped": "select id, current_timestamp as loaded_at from {{ ref('orders') }} where amount > 5",
    "people_v1": "select id, name from {{ ref('customers') }} where is_member",
    "people_v2": "select id, upper(name) as name from {{ ref('customers') }} where not is_member",
    "pinned": "select count(*) as n from {{ ref('people', v=1) }} where id > 3",
    "by_table_name": "select orders.id from {{ ref('orders') }} where orders.amount > 1",
    "looked_up": """
        {% set columns = adapter.get_columns_in_relation(ref('customers')) %}
        select {{ columns | map(attribute='name') | join(', ') or 1 }}
        from {{ ref('customers') }} where id > 1
        """,
}
OWN_MODELS = {
    "duckdb": {
        "nested": "select id, {'city': name, 'zip': id} as home, [id, 2] as ids from {{ ref('customers') }}",
        "on_nested": "select home, len(ids) as n from {{ ref('nested') }} where home.city = 'Oslo'",
    },
    "postgres": {
        "kept": "{{ config(materialized='materialized_view') }}select id, name from {{ ref('customers') }}",
        "on_kept": "select name from {{ ref('kept') }} where id > 1",
    },
}
ONLY_FOR_ASSAY = {"by_table_name", "looked_up"}


def written_in(folder):
    documents = (yaml.safe_load(file.read_text()) for file in folder.rglob("*.yml"))
    return [test for document in documents for test in document.get("unit_tests", ())]


def test_generated_tests_pass_in_a_first_build(local_warehouse):
    models = MODELS | OWN_MODELS[local_warehouse.name]
    files = {f"models/{name}.sql": sql for name, sql in models.items()}
    files["models/people.yml"] = "models: [{name: people, latest_version: 2, versions: [{v: 1}, {v: 2}]}]"
    project = local_warehouse.project(SEEDS | files, packages=())
    said = cli.run(project.folder, "generate test", "-s", "*", "-v")
    assert (said.exit_code, "INCOMPLETE" in said.output) == (0, False), said.output

    for_dbt = written_in(project.folder / "models")
    assert {test["model"] for test in for_dbt} == {n.split("_v")[0] for n in models} - ONLY_FOR_ASSAY
    assert set(cli.statuses(project.folder).values()) == {"pass"}
    built = project.dbt("build")
    assert {
        n: each["message"] for n, each in built.results.items() if each["status"] in ("fail", "error")
    } == {}
    assert sum(each["status"] == "pass" for each in built.results.values()) == len(for_dbt)
    assert "Nothing to add" in cli.run(project.folder, "generate test", "-s", "*").output
