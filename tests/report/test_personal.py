"""DuckDB is the oracle: whichever column holds a personal value when the query runs must be masked."""

import re
from types import SimpleNamespace

import duckdb
import pytest
from support.projects import load, write_project

from assay.errors import AssayError
from assay.project.settings import Settings, read_settings
from assay.report.artifacts import NodeResult
from assay.report.graph import Graph
from assay.report.personal import PersonalData
from assay.report.stored import Stored

PII = {"tags": ["pii"]}
PEOPLE = """select 1 as id, 'SECRET' as email, 'Hull' as city, {'street': 'SECRET'} as address,
    ['SECRET'] as phones"""
MARKED = {"email": PII, "address.street": PII, "phones": PII}


@pytest.fixture(autouse=True)
def no_renderer(monkeypatch):
    """Every query here is given as dbt ran it."""
    monkeypatch.setattr("assay.report.personal.Renderer", lambda *_: None)


def masking(*steps, tags=(), adapter="duckdb"):
    """Of the last of a chain of nodes, each given as its SQL and its entry in the manifest."""
    keys = [f"model.demo.m{number}" for number in range(len(steps))]
    entries = {
        key: entry | {"depends_on": {"nodes": keys[:number][-1:]}}
        for number, (key, (_, entry)) in enumerate(zip(keys, steps, strict=True))
    }
    project = SimpleNamespace(
        nodes={},
        load_rest=lambda: {"nodes": entries, "groups": {}, "exposures": {}},
        settings=Settings(personal_tags=tags),
        target=SimpleNamespace(adapter=adapter),
    )
    results = {key: NodeResult("success", None, None, sql) for key, (sql, _) in zip(keys, steps, strict=True)}
    found = PersonalData(project, Graph(project), SimpleNamespace(results=results)).masking(keys[-1])
    return lambda name: (
        name in found["hidden"]
        or re.sub(r"_\d+$", "", name) in found["hidden"]
        or (found["shown"] is not None and name not in found["shown"])
    )


@pytest.mark.parametrize(
    ("sql", "still_shown"),
    [
        ("select * from people", "id city"),
        ("select p.id as n, lower(p.email) as contact from people as p", "n"),
        ("with a as (select email as b, id from people) select b || 'x' as c, id from a", "id"),
        ("select email as unique_field, count(*) as n from people group by 1", "n"),
        ("select email is null as is_missing, count(email) as n from people group by 1", "is_missing n"),
        ("select id, city from people union all select id, email from people", "id"),
        ("select city as a from people union select city from people union select email from people", ""),
        ("select city from people union all select * from (select email from people)", ""),
        ("select city from people union all by name select email as city from people", ""),
        ("select * rename (email as contact) from people", "id"),
        ("select * replace (email as city) from people", "id"),
        ("select * from people as p (a, b)", ""),
        ("with p (a, b) as (select id, email from people) select * from p", ""),
        ("select id, p as whole from people as p", "id"),
        ("select id, to_json(people) as whole from people", "id"),
        ("select upper(email) from people", ""),
        ("select #2 as second from people", ""),
        ("select columns('e.*') as \"x\\0\" from people", ""),
        ("select id, address.street from people", "id"),
        ("select id, p.address.street as s from people as p", "id"),
        ("select address.* from people", ""),
        ("select unnest(address) from people", ""),
        ("select unnest(address) as a from people", ""),
        ("select u.x from people, unnest(phones) as u (x)", ""),
        ("select x from people, lateral (select email as x)", ""),
        ("select id, (select max(email) as m from people) as top from people", "id"),
        ("select * from (select city, email from people) unpivot (v for k in (city, email))", ""),
        ("unpivot people on city, email into name k value v", ""),
        ("select email_1 as other, id from (select * from people as a, people as b)", "id"),
        ("select contact: email, id from people", "id"),
        ("from people select email as contact, id", "id"),
    ],
)
def test_a_personal_value_is_masked_under_any_name(sql, still_shown):
    is_masked = masking((PEOPLE, {"columns": MARKED}), (sql, {}), ("select * from previous", {}))
    with duckdb.connect() as database:
        database.sql(f"create table people as {PEOPLE}; create table stored as {sql}")
        stored = database.table("stored")
        for row in stored.fetchall():
            for name, value in zip(stored.columns, row, strict=True):
                assert is_masked(name.lower()) or "secret" not in str(value).lower(), name
    assert not any(map(is_masked, still_shown.split()))


@pytest.mark.parametrize(
    ("adapter", "sql", "name"),
    [
        ("snowflake", "select f.value as v from people, lateral flatten(input => phones) as f", "v"),
        ("snowflake", "select f.value from people, table(flatten(phones)) as f", "value"),
        ("snowflake", "select address:street::text as s from people", "s"),
        ("snowflake", "select object_construct(*) as o from people", "o"),
        ("snowflake", "select $2 as o from people", "o"),
        ("bigquery", "select p from people, unnest(phones) as p", "p"),
        ("bigquery", "select p from people, people.phones as p", "p"),
        ("spark", "select p from people lateral view explode(phones) t as p", "p"),
        ("postgres", "select (address).street from people", "street"),
        ("postgres", "select e.* from people, jsonb_each(address) as e", "value"),
        ("postgres", "this is no query", "anything"),
        ("sqlserver", "select email as e from people", "e"),
    ],
)
def test_other_dialects(adapter, sql, name):
    assert masking(("select 1 as id", {"columns": MARKED}), (sql, {}), adapter=adapter)(name)


@pytest.mark.parametrize(
    ("mark", "is_personal"),
    [
        ({"tags": ["PII"]}, True),
        ({"config": {"tags": "personal-data"}}, True),
        ({"config": {"meta": {"containsPii": True}}}, True),
        ({"meta": {"pii": "email"}}, True),
        ({"meta": {"classification": "Sensitive"}}, True),
        ({"policy_tags": ["projects/p/locations/eu/taxonomies/1/policyTags/2"]}, True),
        ({"tags": ["Top Secret"]}, True),
        ({"tags": ["pii"], "meta": {"pii": False}}, True),
        ({"tags": ["no_pii", "graphics"]}, False),
        ({"meta": {"pii": False}}, False),
    ],
)
def test_marks_on_a_column_or_a_whole_table(mark, is_personal):
    rename = ("select a as b from t", {})
    assert (
        masking(("select 1 as a", {"columns": {"A": mark}}), rename, tags=["top_secret"])("b") is is_personal
    )
    assert masking(("select 1 as a", mark), rename, tags=["top_secret"])("b") is is_personal


def test_a_column_can_be_cleared():
    table = PII | {"columns": {"id": {"meta": {"pii": False}}}}
    is_masked = masking((PEOPLE, table), ("select p.id as n, p.id, city from people as p", {}))
    assert (is_masked("id"), is_masked("city")) == (False, True)
    assert masking((PEOPLE, table), ("select email as id from people", {}))("id")


def test_the_setting(tmp_path):
    (tmp_path / "assay.yml").write_text("report:\n  personal_tags: [restricted]\n")
    assert read_settings(tmp_path).personal_tags == ("restricted",)
    (tmp_path / "assay.yml").write_text("report:\n  personal_tag: [restricted]\n")
    with pytest.raises(AssayError, match=r"assay.yml:2: .*personal_tags"):
        read_settings(tmp_path)


@pytest.mark.parametrize("cell", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", "\t=1+1", "\r=1+1"])
def test_no_cell_or_heading_of_a_csv_is_a_formula(cell):
    assert Stored((), [cell], (), [[cell]]).as_csv().decode("utf-8-sig") == f'"\'{cell}"\r\n' * 2


def test_models_that_dbt_did_not_record_are_rendered(tmp_path, monkeypatch, quick_dbt):
    monkeypatch.undo()
    files = {
        "models/raw.yml": """
            sources:
              - {name: raw, tables: [{name: people, columns: [{name: email, config: {tags: [pii]}}]}]}
        """,
        "models/growing.sql": """
            {{ config(materialized='incremental') }}
            select id, {{ 'email' if is_incremental() else 'null' }} as late
            from {{ source('raw', 'people') }}
        """,
        "snapshots/kept.sql": """
            {% snapshot kept %}
            {{ config(unique_key='id', strategy='check', check_cols='all') }}
            select id, late as later from {{ ref('growing') }}
            {% endsnapshot %}
        """,
        "models/in_python.py": "def model(dbt, session):\n    return dbt.ref('kept')\n",
        "tests/on_kept.sql": "select * from {{ ref('kept') }}",
        "tests/on_python.sql": "select * from {{ ref('in_python') }}",
    }
    project = load(write_project(tmp_path, files))
    personal = PersonalData(project, Graph(project), SimpleNamespace(results={}))
    assert personal.masking("test.demo.on_kept") == {"hidden": ["email", "late", "later"], "shown": None}
    assert personal.masking("test.demo.on_python")["shown"] == []
