"""The comparison's SQL on each warehouse, against the same worked out in Python."""

import random
from collections import Counter
from decimal import Decimal

import pytest
from support.warehouse import Sql

from assay.audit.reconcile import Sides, compare_rows, compare_totals

COLUMNS = {"k": "int", "part": "text", "n": "decimal", "day": "date"}


def random_sides(seed):
    rng = random.Random(seed)

    def row():
        amount = rng.choice([None, Decimal("1.5"), Decimal(-2)])
        return (
            rng.choice([None, *range(12)]),
            rng.choice([None, "", "x"]),
            amount,
            rng.choice([None, "2024-01-31"]),
        )

    a = [row() for _ in range(30)]
    b = [each if rng.random() < 0.6 else (*each[:2], *row()[2:]) for each in a if rng.random() < 0.9]
    sides = a, [*b, *rng.sample(b, 2), row()]
    # With unique keys, DuckDB takes another way.
    return sides if seed else [list({each[:2]: each for each in rows}.values()) for rows in sides]


@pytest.mark.parametrize("seed", range(3))
def test_rows_and_totals_agree_with_python(asked, seed):
    a, b = random_sides(seed)
    sides = Sides(asked.table(COLUMNS, a), asked.table(COLUMNS, b))
    left, right = (list((Counter(one) - Counter(other)).elements()) for one, other in ((a, b), (b, a)))
    keys = [Counter(row[:2] for row in rows) for rows in (left, right)]
    changed = [
        (x, y) for x in left for y in right if x[:2] == y[:2] and keys[0][x[:2]] == keys[1][x[:2]] == 1
    ]
    found = compare_rows(asked, sides, ["k", "part"], [], 100)
    assert [found[name] for name in ("changed", "only_in_a", "only_in_b", "identical")] == [
        *(len(changed), len(left) - len(changed), len(right) - len(changed), len(a) - len(left))
    ]
    assert list(found["mismatches"].values()) == [sum(x[at] != y[at] for x, y in changed) for at in (2, 3)]
    for side, rows in zip("ab", (a, b), strict=True):
        repeated = sorted(count for count in Counter(row[:2] for row in rows).values() if count > 1)
        assert sorted(each["rows"] for each in found["duplicated_keys"][side]["samples"]) == repeated

    def totals(rows, part):
        amounts = [row[2] for row in rows if row[1] == part]
        present = [amount for amount in amounts if amount is not None]
        return [len(amounts) or None, sum(present) if present else None]

    found = compare_totals(asked, sides, ["part"], ["n"], Decimal(0), Decimal(0), 10)
    assert found["group_count"] == 3
    for group in found["groups"]:
        (part,) = group["group"].values()
        for each, x, y in zip(group["measures"], totals(a, part), totals(b, part), strict=True):
            assert [each[side] and Decimal(each[side]) for side in "ab"] == [x, y]
            assert (each["status"] == "match") == (x == y)


def test_equal_tables_with_duplicates_and_nulls_are_the_same(asked_locally):
    asked, columns = asked_locally, {"k": "int", "doc": "json", "at": "timestamptz"}
    rows = [(None, None, None), (1, '{"a": 1}', "2024-01-01 00:00:00+02"), (1, '{"a": 1}', None)]
    columns['"at"'] = columns.pop("at")
    found = compare_rows(
        asked, Sides(asked.table(columns, rows), asked.table(columns, rows[::-1])), ["k"], [], 5
    )
    assert (found["same"], found["identical"], found["duplicated_keys"]["b"]["count"]) == (True, 3, 1)


@pytest.mark.parametrize(
    ("types", "values"),
    [
        (("decimal(38, 0)", "decimal(38, 9)"), ("1", "1.000000001")),
        (("bigint", "float"), ("9007199254740993", "9007199254740992")),
        (("decimal(38, 0)", "decimal(38, 30)"), ("1", "1.000000000000000000000001")),
        (("decimal(38, 0)", "float"), ("100000000000000000001", "1e20")),
        (("int", "real"), ("16777217", "16777216")),
        (("decimal", "real"), ("1.23456789", "1.23456789")),
        (("char(3)", "text"), ("a", "a ")),
        (("int", "text"), ("1", "1")),
        (("text", "text"), ("", None)),
        (("timestamp", "date"), ("2024-01-01 00:00:01", "2024-01-01")),
    ],
)
def test_a_small_difference_is_seen(asked_locally, types, values):
    asked = asked_locally
    a, b = (asked.table({"k": "int", "v": type_}, [(1, v)]) for type_, v in zip(types, values, strict=True))
    assert not compare_rows(asked, Sides(a, b), ["k"], [], 5)["same"]
    assert not compare_totals(asked, Sides(a, b), ["v"], [], Decimal(0), Decimal(0), 5)["same"]


@pytest.mark.parametrize(("exact", "value"), [("decimal", "0.1"), ("bigint", "9007199254740992")])
def test_a_float_equals_the_number_that_it_prints(asked, exact, value):
    a, b = (asked.table({"k": "int", "v": type_}, [(1, value), (2, None)]) for type_ in (exact, "float"))
    assert compare_rows(asked, Sides(a, b), ["k"], [], 5)["same"]


@pytest.mark.parametrize(
    ("types", "thresholds", "close", "apart"),
    [
        (
            ("float", "float"),
            (0, 0),
            [(0.3, 0.1 + 0.2), ("NaN", "NaN")],
            [(1.7e12, 1.7e12 + 1), (0, 1e-20), (0, None), (1, "NaN"), (1, "inf")],
        ),
        (("decimal", "float"), (0, 0), [("0.3", 0.1 + 0.2)], [("0.3", 0.300001)]),
        (("decimal", "decimal"), (0, 0), [], [("1000000000.000000001", "1000000000")]),
        (("decimal", "decimal"), (0, "0.01"), [(1, "1.01")], [(1, "1.010000001"), (None, 0)]),
        (("float", "float"), (5, "0.01"), [(0, 0.01), (-100, -105)], [(100, 105.04), ("inf", 1)]),
        (("int", "int"), (5, 0), [(100, 95)], [(95, 100), (2**31 - 1, 1 - 2**31)]),
        (("decimal(38, 0)", "decimal(38, 9)"), (0, "0.01"), [(1, "1.01")], [(1, "1.4"), (2**60, 2**60 + 1)]),
    ],
)
def test_rows_match_within_a_tolerance(asked_locally, types, thresholds, close, apart):
    asked, pairs = asked_locally, list(enumerate(close + apart))
    a, b = (
        asked.table(
            {"k": "int", "v": type_, "t": "text"}, [*((k, v[at], "") for k, v in pairs), (99, 1, "ab"[at])]
        )
        for at, type_ in enumerate(types)
    )
    found = compare_rows(asked, Sides(a, b), ["k"], [], 20, *map(Decimal, thresholds))
    assert [int(each["key"]["k"]) for each in found["samples"]["changed"]] == [
        *range(len(close), len(pairs)),
        99,
    ]
    assert (found["identical"], found["mismatches"]) == (len(close), {"v": len(apart), "t": 1})


def test_a_key_has_no_tolerance(asked_locally):
    a, b = (asked_locally.table({"k": "int"}, [(k,)]) for k in (1, 2))
    assert compare_rows(asked_locally, Sides(a, b), ["k"], [], 5, absolute=Decimal(9))["only_in_a"] == 1


WIDE = ", ".join(f"'f{number}', 1" for number in range(30))
# For each warehouse, pairs of SQL whose values differ, and pairs whose values are equal.
UNLIKE = {
    "duckdb": [
        ("[1]", "['1']"),
        ("[{'a': [1]}]", "[{'a': [true]}]"),
        ("{'a': 1}", "{'a': 1, 'b': null::int}"),
        ("map {1: 2}", "map {'1': 2}"),
        ("[9007199254740993]", "[9007199254740992::double]"),
        ("1::union(a int, b text)", "'1'::text::union(a int, b text)"),
        ("'1'::bit", "1::varint"),
        ("'2024-01-01 00:00:00.000000001'::timestamp_ns", "'2024-01-01'::timestamptz"),
        (f"{2**126 + 1}::hugeint", f"{2**126}::uhugeint"),
        ("'a' collate nocase", "'A'"),
    ],
    "postgres": [
        ("array[1]", "array['1']"),
        ("array['a'::char(3)]", "array['a ']"),
        ("array[9007199254740993]", "array[9007199254740992::float8]"),
        ("1::oid", "'1'::\"char\""),
    ],
    "spark": [
        ("array(1)", "array('1')"),
        (f"named_struct({WIDE}, 'z', 1)", f"named_struct({WIDE}, 'z', '1')"),
        ("parse_json('1')", "parse_json('\"1\"')"),
        ("cast(1 as decimal(38, 0))", "1.000000000000000000000001000000"),
    ],
    "bigquery": [("numeric '123456789012345.000000001'", "cast(123456789012345 as float64)")],
    "snowflake": [("1", "'1'")],
}
ALIKE = {
    "duckdb": [
        ("map {1: [2]}", "map {1: [2::bigint]}"),
        ("[1.5::decimal(4, 1)]", "[1.5::decimal(9, 1)]"),
        ("'2024-01-01'::timestamp_ns", "'2024-01-01'::date"),
        ("0.5::decimal(2, 2)", "0.5::real"),
        ("'a'::enum('a', 'b')", "'a'"),
    ],
    "postgres": [
        ("array[1]", "array[1::bigint]"),
        ("array['a'::varchar(3)]", "array['a']"),
        ("array['{}'::json]", "array['{}'::json]"),
        ("'a' collate \"C\"", "'a' collate \"POSIX\""),
        ("1::information_schema.cardinal_number", "1"),
    ],
    "spark": [("map(1, 2)", "map(1, 2L)"), ("1e-7d", "cast(0.0000001 as decimal(20, 10))")],
    "bigquery": [("numeric '120.5'", "cast(120.5 as float64)")],
    "snowflake": [("1", "1.0")],
}


def test_no_cast_hides_a_difference_or_makes_one(asked):
    unlike, alike = (pairs[asked.warehouse.name] for pairs in (UNLIKE, ALIKE))
    columns = {f"c{number}": "text" for number in range(len(unlike + alike))}
    a, b = (
        asked.table({"k": "int"} | columns, [(1, *map(Sql, values))])
        for values in zip(*unlike, *alike, strict=True)
    )
    found = compare_rows(asked, Sides(a, b), ["k"], [], 5)
    differing = {each["column"] for each in found["columns"]["unlike_types"]}
    differing |= {name for name, count in found["mismatches"].items() if count}
    assert set(map(str.lower, differing)) == set(list(columns)[: len(unlike)])
