"""Facts about a model's SQL, against DuckDB where it can tell."""

import duckdb
from support.projects import write_project

from assay.dbt.options import ProjectOptions
from assay.lint.context import Lint
from assay.lint.model_sql.models import incremental_sql_of, sql_of
from assay.reparse.load import load_project

PARENT = "select * from (values (1, 'a', [1, 2]), (2, 'a', [3]), (3, null, [4])) as t (id, kind, items)"
# Each query, whether it has logic, and the parent's column behind each that is unchanged.
QUERIES = [
    ("select id as n, kind::text as kind from P", False, {"n": "id"}),
    ("with a as (select * exclude (items) from P) select * from a", False, {"id": "id", "kind": "kind"}),
    ("select n from (select id + 1 as n from P) as a", True, {}),
    ("select id, count(*) over () as n from P where true", True, {"id": "id"}),
    ("select (select max(id) from P where id < 3) as n from P", True, {}),
    ("select max(id) as n from P", True, {}),
    ("select kind from P group by all", True, {"kind": "kind"}),
    ("select distinct kind from P", True, {"kind": "kind"}),
    ("select id from P limit 1", True, {"id": "id"}),
    ("select id from P union all select id + 1 from P", True, {}),
    ("select id from P union all select id from P", True, {"id": "id"}),
    ("select n from (select id as n from P) as a, P", True, {"n": "id"}),
    ("select unnest(items) as item from P", True, {}),
    ("select a.id, b.kind as k from P as a, P as b", True, {"id": "id", "k": "kind"}),
    ("select * exclude (items) replace (id * 2 as id) from P where id > 1", True, {"kind": "kind"}),
]


def read(folder, name, facts=sql_of):
    project = load_project(ProjectOptions(project_dir=folder))
    return facts(Lint(project, "ona"), project.nodes[f"model.demo.{name}"])


def test_columns_and_grain_agree_with_duckdb(tmp_path):
    files = {
        f"models/m{n}.sql": sql.replace("P", "{{ ref('parent') }}") for n, (sql, _, _) in enumerate(QUERIES)
    }
    folder = write_project(tmp_path, files | {"models/parent.sql": PARENT}, "duckdb")
    database = duckdb.connect().execute(f"create table P as {PARENT}")
    for number, (query, has_logic, unchanged) in enumerate(QUERIES):
        sql, real = read(folder, f"m{number}"), database.sql(query)
        assert {column.name for column in sql.output_columns} == set(real.columns), query
        assert sql.keeps_grain == (len(real.fetchall()) == 3), query
        assert sql.has_logic == has_logic, query
        assert sql.passed_through == {name: ("model.demo.parent", c) for name, c in unchanged.items()}, query


def test_remembered_facts_follow_every_edit(tmp_path):
    listed = "{{ adapter.get_columns_in_relation(ref('parent')) | map(attribute='name') | join(', ') }}"
    files = {
        "models/parent.sql": "select 1 as a",
        "models/child.sql": f"select {listed} from {{{{ ref('parent') }}}}",
        "models/named.sql": "select 1 as {{ name() }}",
        "macros/name.sql": "{% macro name() %}a{% endmacro %}",
    }
    folder = write_project(tmp_path, files, "duckdb")

    def names():
        return [read(folder, model).output_columns[0].name for model in ("parent", "child", "named")]

    assert names() == names() == ["a", "a", "a"]
    (folder / "models/parent.sql").write_text("select 1 as b")
    assert names() == ["b", "b", "a"]
    (folder / "macros/name.sql").write_text("{% macro name() %}c{% endmacro %}")
    assert names() == ["b", "b", "c"]


def test_only_a_branch_that_filters_limits_rows(tmp_path):
    model = "{{ config(materialized='incremental') }}\nselect id\n{% if is_incremental() %}BRANCH{% endif %}"
    branches = {"cursor": "from t where day > (select max(seen) from {{ this }})", "column": ", 1 as later"}
    files = {f"models/{name}.sql": model.replace("BRANCH", sql) for name, sql in branches.items()}
    folder = write_project(tmp_path, files, "duckdb")
    cursor = read(folder, "cursor", incremental_sql_of)
    assert cursor.limits_rows
    assert [(each.name, each.position.line) for each in cursor.cursor_columns] == [("day", 3)]
    assert not read(folder, "column", incremental_sql_of).limits_rows
