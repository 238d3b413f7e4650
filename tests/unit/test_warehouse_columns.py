"""Columns that only some warehouses have. Each test of the project ends as its name says."""

import subprocess

import pytest
from support import cli
from support.projects import write_project

SOURCES = """
sources:
  - name: raw
    tables:
      - {name: hits, identifier: "hits_*", columns: [{name: id, data_type: int64}]}
      - {name: docs, columns: [{name: v, data_type: variant}, {name: k, data_type: varchar}]}
      - name: events
        columns:
          - {name: s, data_type: RECORD}
          - {name: s.code, data_type: STRING}
          - {name: s.unset, data_type: INT64}
models:
  - name: promised
    config: {contract: {enforced: true}, materialized: table}
    columns: [{name: s, data_type: array}, {name: s.y, data_type: string}, {name: s.x, data_type: int64}]
"""
INPUTS = {name: f"source('raw', '{name}')" for name in ("hits", "docs", "events")} | {
    name: f"ref('{name}')" for name in ("promised", "staged")
}
DAYS = "{id: 1, _TABLE_SUFFIX: 20220101}, {id: 1, _TABLE_SUFFIX: 20220102}"
# By name: the input, which is T in the SQL, then the SQL, the given rows, and the expected value of r.
CASES = {
    "bigquery": {
        "pass_suffix": (
            "hits",
            "select h._table_suffix r from T h where _TABLE_SUFFIX > '20220101'",
            DAYS,
            "20220102",
        ),
        "pass_star": ("hits", "select count(*) r from (select distinct * from T)", DAYS, "1"),
        "pass_row": ("hits", "select to_json_string(h) r from T h limit 1", DAYS, """'{"id":1}'"""),
        "pass_union": ("hits", "select count(*) r from (select * from T union all select 9)", DAYS, "3"),
        "error_after_star": ("hits", "select _table_suffix r from (select * from T)", DAYS, "null"),
        "error_no_wildcard": ("promised", "select _table_suffix r from T", "{s: []}", "null"),
        "error_in_a_child": ("staged", "select id r from T", "{id: 1, _table_suffix: a}", "1"),
        "pass_partition": (
            "promised",
            "select date(_partitiontime) r from T",
            "{_PARTITIONTIME: 2022-02-01}",
            "2022-02-01",
        ),
        "pass_left_out": ("promised", "select _partitiondate is null r from T", "{s: []}", "true"),
        "pass_field_type": (
            "events",
            "select length(s.code) + s.more r from T",
            "{s: {code: 123, more: 1}}",
            "4",
        ),
        "pass_repeated": ("events", "select p.code || 'x' r from T, unnest(s) p", "{s: [{code: 1}]}", "1x"),
        "pass_constructor": (
            "events",
            "select s.unset r from T",
            """{s: "struct('a' as code, 2 as unset)"}""",
            "2",
        ),
        "pass_undeclared_constructor": (
            "hits",
            "select u.n + 1 r from T",
            """{u: "struct('a' as `from`, 2 as n)"}""",
            "3",
        ),
        "pass_contract": ("promised", "select s[0].y || 'x' r from T", "{s: [{x: 1, y: 2}]}", "2x"),
    },
    "snowflake": {
        "pass_text": ("docs", "select typeof(v) r from T", """{v: '{"a": 1}'}""", "VARCHAR"),
        "pass_digits": ("docs", "select typeof(v) r from T", "{v: '7'}", "VARCHAR"),
        "pass_number": ("docs", "select typeof(v) r from T", "{v: 7}", "INTEGER"),
        "pass_word": ("docs", "select v:name r from T", "{v: {name: Ada}}", "Ada"),
        "fail_number_for_text": ("docs", "select v:name r from T", "{v: {name: 7}}", "'7'"),
        "pass_hex": ("docs", "select md5_binary(k) r from T", "{k: a}", "0cc175b9c0f1b6a831c399e269772661"),
        "pass_beside_a_hash": ("docs", "select k r, hash(k) h from T", "{k: a}", "a"),
        "fail_beside_a_hash": ("docs", "select k r, hash(k) h from T", "{k: a}", "b"),
        "unsupported_parity": ("docs", "select abs(hash(k)) % 2 < 2 r from T", "{k: a}", "true"),
    },
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {
        "models/sources.yml": SOURCES,
        "models/promised.sql": "select [struct('a' as y, 1 as x)] as s",
        "models/staged.sql": "select id from {{ source('raw', 'hits') }} where _table_suffix > '2022'",
    }
    for adapter, cases in CASES.items():
        tests = ["unit_tests:"]
        for name, (table, sql, rows, value) in cases.items():
            files[f"models/{adapter}/m_{name}.sql"] = sql.replace("from T", f"from {{{{ {INPUTS[table]} }}}}")
            given = f'[{{input: "{INPUTS[table]}", rows: [{rows}]}}]'
            tests.append(
                f"- {{name: {name}, model: m_{name}, given: {given}, expect: {{rows: [{{r: {value}}}]}}}}"
            )
        files[f"models/{adapter}/tests.yml"] = "\n".join(tests)
    folder = write_project(tmp_path_factory.mktemp("columns"), files)
    subprocess.run(["dbt", "parse", "-q"], cwd=folder, check=True)
    (folder / "profiles.yml").unlink()
    return folder


@pytest.mark.parametrize("adapter", CASES)
def test_each_ends_as_its_name_says(project, adapter):
    manifest = project / "target" / "manifest.json"
    results = cli.results(
        project, "--manifest", manifest, "--adapter", adapter, "--select", f"path:models/{adapter}"
    )
    assert results.keys() == CASES[adapter].keys()
    assert {
        name: each["message"] for name, each in results.items() if not name.startswith(each["status"])
    } == {}
