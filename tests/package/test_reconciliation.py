"""The grouped comparison, and the generic tests that wrap it."""

import json
import random
from collections import defaultdict
from decimal import Decimal

import pytest
from support.remote import RemoteError

USAGE = "{'name': 'demo', 'example': 'demo(1)'}"
BY_KEY = {"source_metric": "v", "source_field": "k", "comparison_field": "k"}
TOTALS = {"source_field": None, "comparison_field": None}


def reconcile(warehouse, source, model, kinds=("decimal",) * 2, aggregation="sum", select="*", **options):
    """The failing rows. Both sides are CTEs of a text `k` and a measure `v`."""
    source, model = (
        warehouse.select({"k": "text", "v": kind}, rows)
        for kind, rows in zip(kinds, (source, model), strict=True)
    )
    call = f"assay._reconcile_groups({USAGE}, 'mine', 'v', '{aggregation}', 'theirs', **{BY_KEY | options!r})"
    ctes = f"theirs as ({source}), mine as ({model}), found_rows as ({{{{ {call} }}}})"
    return warehouse.query(f"with {ctes} select {select} from found_rows")


def check(warehouse, cases, **options):
    """`cases` maps a group to its source values, its model values and the reason it fails for."""
    source, model = ([(key, v) for key, case in cases.items() for v in case[side]] for side in (0, 1))
    rows = reconcile(warehouse, source, model, select="k, reason", **options)
    expected = {key: case[2] for key, case in cases.items() if case[2]}
    assert {row["k"]: row["reason"] for row in rows} == expected
    assert len(rows) == len(expected)


def test_exact_measures(warehouse):
    cases = {
        "finer": ([4, 6], [10], None),
        "source only": ([0], [], "missing_in_model"),
        "model only": ([], [0], "missing_in_source"),
        None: ([1], [1], None),
        "": ([2], [3], "mismatch"),
        "null": ([3], [2], "mismatch"),
        "null source": ([None], [0], "null_measure"),
        "null model": ([0], [None], "null_measure"),
        "both null": ([None], [None], None),
        "zero": ([0], [1], "mismatch"),
        "close": ([1_000_000], [1_000_400], "mismatch"),
        "twice": ([10, 10], [10], "mismatch"),
    }
    check(warehouse, cases)


@pytest.mark.parametrize("kind", ["decimal", "float"])
def test_the_larger_threshold_applies(warehouse, kind):
    cases = {
        "on the edge": ([100], [105], None),
        "past it": ([100], ["105.04"], "mismatch"),
        "negative": ([-500], [-100], "mismatch"),
        "negative within": ([-500], [-475], None),
        "zero within": ([0], ["0.3"], None),
        "zero past": ([0], ["0.31"], "mismatch"),
        "not added up": ([1], ["1.31"], "mismatch"),
        "missing": (["0.1"], [], "missing_in_model"),
    }
    check(warehouse, cases, kinds=(kind, kind), percent_mismatch_threshold=5, absolute_threshold=0.3)


def test_floats(warehouse):
    cases = {
        "noise": ([0.3], [0.1, 0.2], None),
        "cancelling": ([0], [0.1, 0.2, -0.3], None),
        "small": ([1e-20], [2e-20], "mismatch"),
        "real": ([1], [1.000000001], "mismatch"),
        "nan": (["NaN"], ["NaN"], "not_finite"),
        "infinite": (["inf"], ["inf"], "not_finite"),
        "one side": ([1], ["-inf"], "not_finite"),
    }
    check(warehouse, cases, kinds=("float", "float"))


def test_integer_sums_are_wide(warehouse):
    cases = {"wide": ([2**32 - 2], [2**31 - 1] * 2, None)}
    check(warehouse, cases, kinds=("bigint", "int"))


def test_the_last_digit_counts(warehouse, request):
    if warehouse.name == "snowflake":
        request.applymarker(pytest.mark.xfail(strict=True, reason="fakesnow adds up every number as a float"))
    check(warehouse, {"fine": (["1000000000.000000001"], ["1000000000"], "mismatch")})
    check(warehouse, {"big": ([2**62], [2**62 + 1], "mismatch")}, kinds=("bigint", "bigint"))


def test_neither_side_is_rounded_to_the_type_of_the_other(warehouse):
    cases = {"fraction": ([1], ["1.000000004"], "mismatch"), "same": ([1], [1], None)}
    check(warehouse, cases, kinds=("bigint", "decimal"))
    if warehouse.name != "bigquery":  # it has one decimal scale and no single precision
        check(warehouse, cases, kinds=("decimal(38, 2)", "decimal"))
        check(warehouse, {"lost": ([2**24], [2**24, 1, 1], "mismatch")}, kinds=("real", "real"))


def test_missing_as_zero(warehouse):
    cases = {"a": ([0], [], None), "b": ([], [0], None), "c": ([1], [], "mismatch")}
    check(warehouse, cases, missing_as_zero="TRUE")


def test_distinct_counts(warehouse):
    cases = {"a": ([2], [7, 7, 8, None], None), "b": ([0], [None], None), "c": ([2], [7, 7], "mismatch")}
    check(warehouse, cases, aggregation="count_distinct")
    cases = {"a": ([5, 5, 6], [7, 8], None), "b": ([1, 1], [1, 2], "mismatch")}
    check(warehouse, cases, aggregation="count_distinct", source_aggregation="count_distinct")


@pytest.mark.parametrize("grouping", [{}, TOTALS])
def test_empty_sides(warehouse, grouping):
    def reasons(source, **options):
        return [row["reason"] for row in reconcile(warehouse, source, [], **grouping, **options)]

    assert reasons([(None, 1)], allow_empty=True) == ["missing_in_model"]
    assert reasons([("a", 1)], source_where="where v > 1 -- none", missing_as_zero=True) == [
        "nothing_compared"
    ]
    assert reasons([], allow_empty=True) == []


def test_the_result(warehouse):
    keys = {"source_field": ["k", "upper(k)"], "comparison_field": "k, upper(k)"}
    rows = reconcile(warehouse, [("a", -200), ("b", 0)], [("a", -150), ("b", 2)], ("int", "int"), **keys)
    names = [
        "k",
        "group_2",
        "measure_src",
        "measure_comparison",
        "difference",
        "percent_difference",
        "reason",
    ]
    assert list(rows[0]) == names
    assert sorted(tuple(row.values()) for row in rows) == [
        ("a", "A", -200, -150, 50, 25, "mismatch"),
        ("b", "B", 0, 2, 2, None, "mismatch"),
    ]


def test_random_groups_agree_with_python(warehouse):
    chance = random.Random(3)
    values = defaultdict(lambda: ([], []))
    for _ in range(90):
        values[chance.choice([None, *"abcdefghijklmnopqrstuvwx"])][chance.randrange(2)].append(
            Decimal(chance.randint(-4, 12)) / 4
        )

    def reason(source, model):
        if not source or not model:
            return "missing_in_model" if source else "missing_in_source"
        allowance = max(Decimal("0.5"), abs(sum(source)) * Decimal("0.625"))
        return "mismatch" if abs(sum(model) - sum(source)) > allowance else None

    cases = {key: (*sides, reason(*sides)) for key, sides in values.items()}
    check(warehouse, cases, percent_mismatch_threshold=62.5, absolute_threshold="0.5")


def missing_under(warehouse, where, field="cast(made_at as date)", days=("2022-02-10",)):
    """The failing groups, by month and day, of a model that has only `days`."""
    every = ["2022-01-31", "2022-02-10", "2022-02-11", "2022-03-01", None]
    source = warehouse.select({"sold_on": "date", "v": "int"}, [(day, 1) for day in every])
    columns = {"made_at": "date", "kind": "text", "v": "int"}
    model = warehouse.select(columns, [(day, "sale", 1) for day in days])
    relation = f"(select * from mine where {where}) dbt_subquery"
    options = {"source_metric": "v", "source_field": "sold_on", "comparison_field": field}
    call = f"assay._reconcile_groups({USAGE}, {relation!r}, 'v', 'sum', 'theirs', **{options!r})"
    ctes = f"theirs as ({source}), mine as ({model}), found_rows as ({{{{ {call} }}}})"
    rows = [list(row.values()) for row in warehouse.query(f"with {ctes} select * from found_rows")]
    return sorted(str(row[0])[5:10] if row[0] else row[-1] for row in rows)


DAY = "cast(made_at as date)"
FEBRUARY = f"{DAY} between '2022-02-01' and '2022-02-28'"
EVERY_OTHER = ["01-31", "02-11", "03-01", "missing_in_model"]  # the last is the NULL day


@pytest.mark.parametrize(
    ("where", "missing"),
    [
        (f"{FEBRUARY} and kind != 'void'", ["02-11"]),
        (f"kind is not null and coalesce(kind, '') = 'sale' and ({FEBRUARY})", ["02-11"]),
        ("CAST( made_at AS DATE ) = date '2022-02-10' -- or kind = 'x'\n", []),
        (f"not ({DAY} < '2022-02-01' or kind = 'a or b')", ["02-11", "03-01"]),
        (f"extract(month from {DAY}) = 2 or {DAY} is null", ["02-11", "missing_in_model"]),
        (f"{FEBRUARY} or kind = 'sale'", EVERY_OTHER),
        (f"not ({DAY} < '2022-02-01' and kind = 'void')", EVERY_OTHER),
        (f"case when kind = 'sale' then true else {FEBRUARY} end", EVERY_OTHER),
        (f"kind != '{DAY}'", EVERY_OTHER),
    ],
)
def test_where_leaves_out_only_the_groups_that_it_rules_out(warehouse, where, missing):
    assert missing_under(warehouse, where) == missing


def test_a_window_that_holds_nothing_fails(warehouse):
    assert missing_under(warehouse, "made_at > '2023-01-01'", "made_at") == ["nothing_compared"]


@pytest.mark.parametrize(
    ("where", "field", "expected"),
    [
        ("a + b * 2 > 5", "a + b", "None"),
        ("a + b > 5", "a+b", "(assay_key_1>5)"),
        ("extract(day from day) = 1", "day", "(extract(dayfromassay_key_1)=1)"),
        ("date > cast('x' as date) - interval 3 day", "date", "(assay_key_1>cast('x'asdate)-interval3day)"),
        ("d > (select max(d) from t)", "d", "None"),
        ("(select d > 1 and d < 3 from t)", "d", "None"),
        ("s.d > 1", "d", "None"),
    ],
)
def test_only_the_field_itself_is_replaced(warehouse, where, field, expected):
    relation = f"(select * from mine where {where}) dbt_subquery"
    found = warehouse.home.render(f"{{{{ assay._groups_in_window({relation!r}, [{field!r}]) }}}}")
    assert "".join(found.split()) == expected


def test_each_side_is_read_once(warehouse):
    sql = warehouse.home.render(
        f"{{{{ assay.test_sum_matches_source('mine', 'v', source_model='theirs', **{BY_KEY!r}) }}}}"
    )
    assert [sql.count(f"from {name}") for name in ("mine", "theirs", "assay_sides", "assay_groups")] == [
        1
    ] * 4


@pytest.mark.parametrize(
    "wrong",
    [
        {"source_model": None},
        {"source_model": 5},
        {"source_metric": None},
        {"source_field": None},
        {"comparison_field": ["a", "b"]},
        {"percent_mismatch_threshold": -1},
        {"absolute_threshold": -1},
        {"source_aggregation": "avg"},
        {"source_where": False},
        {"allow_empty": "no"},
        {"missing_as_zero": None},
        {"treshold": 1},
    ],
    ids=str,
)
def test_a_wrong_argument(warehouse, wrong):
    options = {"source_model": "theirs"} | BY_KEY | wrong
    with pytest.raises(
        RemoteError, match=rf"assay\.sum_matches_source: .*`{next(iter(wrong))}`.*For example"
    ):
        warehouse.home.render(f"{{{{ assay.test_sum_matches_source('mine', 'v', **{options!r}) }}}}")


def test_through_dbt(warehouse):
    def case(name, test, config=None, **arguments):
        arguments = {"source_model": "ref('daily')", **BY_KEY, "source_field": "source", **arguments}
        return {f"assay.{test}": {"name": name, "arguments": arguments, "config": config or {}}}

    only_a = {"where": "k = 'a'"}
    tests = [
        case("sums", "sum_aggregate_matches_source"),
        case("counts", "count_aggregate_matches_source", source_metric="n"),
        case("wrong_counts", "count_distinct_matches_source"),
        case("one_filter", "sum_matches_source", {"where": "v > 5", "store_failures": True}),
        case("window", "sum_matches_source", only_a),
        case("two_filters", "sum_matches_source", only_a, source_where="source = 'a'"),
    ]
    project = warehouse.project(
        {
            "models/sales.sql": "{{ config(materialized='ephemeral') }}"
            + warehouse.select({"k": "text", "v": "int"}, [("a", 10), ("a", 20), ("b", 5)]),
            "models/daily.sql": warehouse.select(
                {"source": "text", "v": "int", "n": "int"}, [("a", 30, 2), ("b", 5, 1)]
            ),
            "models/sales.yml": json.dumps(
                {"models": [{"name": "sales", "columns": [{"name": "v", "data_tests": tests}]}]}
            ),
        }
    )
    outcome = project.dbt("build")
    failures = {name: result["failures"] for name, result in outcome.results.items() if name != "daily"}
    assert failures == {
        "sums": 0,
        "counts": 0,
        "wrong_counts": 2,
        "one_filter": 1,
        "two_filters": 0,
        "window": 0,
    }, outcome.log
    (stored,) = project.query(f"select * from {project.schema}_dbt_test__audit.one_filter")
    assert (stored["k"], stored["reason"]) == ("b", "missing_in_model")
    assert "source_where" in stored["hint"]
