"""The generic tests `equality` and `equal_rowcount`."""

import json
import random
from collections import Counter

import pytest
from support.remote import RemoteError
from support.warehouse import Sql

COLUMNS = {"a": "int", "b": "text"}
STORED = {"store_failures": True}
FILTERED = {"where": "a < 3"}


def counts(rows):
    return sorted((row["rows_in_model"], row["rows_in_compare_model"]) for row in rows)


def unequal(warehouse, model, other, **options):
    return warehouse.query(f"{{{{ assay.test_equality({model}, {other}, **{options!r}) }}}}")


def unequal_ctes(warehouse, model, other, **options):
    call = f"{{{{ assay.test_equality('mine', 'theirs', **{options!r}) }}}}"
    ctes = f"mine as ({warehouse.select(*model)}), theirs as ({warehouse.select(*other)})"
    return warehouse.query(f"with {ctes}, found_rows as ({call}) select * from found_rows")


def test_random_rows_are_compared_as_multisets(warehouse):
    chance = random.Random(5)
    mine, theirs = (
        [(chance.choice([None, 0, 1]), chance.choice([None, "", "x", "X"])) for _ in range(20)]
        for _ in range(2)
    )
    left, right = Counter(mine), Counter(theirs)
    expected = {row: (left[row], right[row]) for row in left | right if left[row] != right[row]}
    reordered = warehouse.table({"B": "text", "a": "int"}, [row[::-1] for row in theirs])
    rows = unequal(warehouse, warehouse.table(COLUMNS, mine), reordered)
    assert {(row["a"], row["b"]): counts([row])[0] for row in rows} == expected
    assert counts(unequal_ctes(warehouse, (COLUMNS, mine), (COLUMNS, theirs))) == sorted(expected.values())


def test_choosing_columns(warehouse):
    sides = (COLUMNS, [(1, "x")]), (COLUMNS | {"c": "int"}, [(1, "X", 2)])
    mine, theirs = (warehouse.table(*side) for side in sides)
    assert unequal(warehouse, mine, theirs, compare_columns="A, upper(b)") == []
    assert unequal(warehouse, mine, theirs, exclude_columns=["B", "c"]) == []
    assert counts(unequal(warehouse, mine, theirs, exclude_columns="c")) == [(0, 1), (1, 0)]
    for options, problem in [
        ({}, "only one side has the column `c`"),
        ({"exclude_columns": "c, d"}, "`d`, which neither side has"),
        ({"exclude_columns": "a, b, c"}, "nothing to compare"),
        ({"compare_columns": "c"}, "`compare_columns` names `c`"),
        ({"compare_columns": "a", "exclude_columns": "b"}, "not both"),
    ]:
        with pytest.raises(RemoteError, match=problem):
            unequal(warehouse, mine, theirs, **options)


def test_ctes_are_matched_by_name(warehouse):
    mine, swapped = ({"a": "int", "b": "int"}, [(1, 2)]), ({"b": "int", "a": "int"}, [(1, 2)])
    assert counts(unequal_ctes(warehouse, mine, swapped)) == [(0, 1), (1, 0)]
    assert unequal_ctes(warehouse, mine, (mine[0], [(1, 3)]), exclude_columns="b") == []


@pytest.mark.parametrize("options", [{}, {"compare_columns": "a"}], ids=str)
def test_decimals_are_not_rounded(warehouse, options, request):
    if warehouse.name == "snowflake":
        request.applymarker(pytest.mark.xfail(strict=True, reason="fakesnow's DuckDB rounds in a union"))
    coarse = {"a": "decimal" if warehouse.name == "bigquery" else "decimal(38, 2)"}
    rows = unequal_ctes(warehouse, (coarse, [(1,)]), ({"a": "decimal"}, [("1.004",)]), **options)
    assert counts(rows) == [(0, 1), (1, 0)]


@pytest.mark.parametrize("local_warehouse", ["duckdb"], indirect=True)
@pytest.mark.parametrize(
    ("mine", "theirs", "rows"),
    [
        ("[1]", "['1']", 2),
        ("{'a': 9007199254740993}", "{'a': 9007199254740992::double}", 2),
        ("1::decimal(38, 0)", "1.000000000000000000000001::decimal(38, 30)", 2),
        ("'2024-01-01 00:00:00.000000001'::timestamp_ns", "'2024-01-01'::timestamp", 2),
        ("[1.5]", "[1.500]", 0),
        ("120::decimal(38, 30)", "120::double", 0),
    ],
)
def test_a_common_type_hides_no_difference(local_warehouse, mine, theirs, rows):
    sides = [({"v": "text"}, [(Sql(value),)]) for value in (mine, theirs)]
    assert len(unequal(local_warehouse, *(local_warehouse.table(*side) for side in sides))) == rows
    assert len(unequal_ctes(local_warehouse, *sides)) == rows


def test_times_are_not_rounded(warehouse):
    sides = [({"a": "timestamp"}, [(f"2024-01-01 00:00:00.00000{digit}",)]) for digit in (1, 2)]
    assert counts(unequal_ctes(warehouse, *sides)) == [(0, 1), (1, 0)]


def test_json_and_awkward_names(warehouse):
    order = warehouse.home.render("{{ assay._quote('order') }}")
    kind = "json" if warehouse.name != "postgres" else "pg_catalog.json"
    mine, theirs = (warehouse.table({order: "int", "j": kind}, [(1, '{"a":1}'), (n, "[]")]) for n in (2, 3))
    assert sorted(row["order"] for row in unequal(warehouse, mine, theirs)) == [2, 3]


def failures_through_dbt(warehouse, cases):
    """`cases` maps a test's name to its kind, the model it compares with, and its config."""
    tests = [
        {f"assay.{kind}": {"name": name, "arguments": {"compare_model": f"ref('{other}')"}, "config": config}}
        for name, (kind, other, config) in cases.items()
    ]
    rows = [(1, "x"), (2, None)]
    project = warehouse.project(
        {
            "models/once.sql": warehouse.select({"b": "text", "a": "int"}, [row[::-1] for row in rows]),
            "models/inline.sql": "{{ config(materialized='ephemeral') }}" + warehouse.select(COLUMNS, rows),
            "models/more.sql": warehouse.select(COLUMNS, [*rows, (3, "y"), (3, "y")]),
            "models/more.yml": json.dumps({"models": [{"name": "more", "data_tests": tests}]}),
        }
    )
    outcome = project.dbt("build")
    assert {outcome.results[name]["status"] for name in cases} == {"pass", "fail"}, outcome.log
    return [outcome.results[name]["failures"] for name in cases]


def test_through_dbt(warehouse):
    cases = {
        "rows_differ": ("equality", "once", STORED),
        "rows_filtered": ("equality", "once", FILTERED),
        "count_differs": ("equal_rowcount", "inline", STORED),
        "count_filtered": ("equal_rowcount", "once", FILTERED),
    }
    assert failures_through_dbt(warehouse, cases) == [1, 0, 1, 0]


def test_equality_with_an_ephemeral_model(warehouse, request):
    if warehouse.name == "bigquery":
        request.applymarker(pytest.mark.xfail(strict=True, reason="the emulator lacks FULL OUTER UNION"))
    cases = {"differ": ("equality", "inline", STORED), "filtered": ("equality", "inline", FILTERED)}
    assert failures_through_dbt(warehouse, cases) == [1, 0]
