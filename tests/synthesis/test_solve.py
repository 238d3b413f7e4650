"""The engine says whether solved values meet their demands."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from random import Random

import pytest
from sqlglot import exp

from assay.engine.base import Limits
from assay.engine.translated import TranslatingEngine
from assay.sql.problems import QueryProblem
from assay.sql.syntax.calls import kind_of
from assay.sql.syntax.parsing import parse
from assay.synthesis.solve.groups import aggregate_of, window_of
from assay.synthesis.solve.reading import term_of
from assay.synthesis.solve.solver import solve
from assay.synthesis.solve.terms import Cell, Const, Demand, Want
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Table
from assay.synthesis.subject import Subject
from assay.warehouses import warehouse_for
from assay.warehouses.duckdb.engine import NativeEngine

COLUMNS = "a int, b int, p numeric, s text, u text, n text, d date, ts timestamp, f boolean, j json, xs list"
TYPES = {
    "duckdb": {"numeric": "decimal(10,2)", "list": "int[]"},
    "postgres": {"numeric": "numeric(10,2)", "json": "jsonb", "list": "int[]"},
    "snowflake": {"numeric": "number(10,2)", "json": "variant", "list": "array"},
    "bigquery": {"int": "int64", "text": "string", "timestamp": "datetime", "list": "array<int64>"},
    "spark": {"numeric": "decimal(10,2)", "text": "string", "json": "string", "list": "array<int>"},
}
EVERYWHERE = """
a; p; s; d; ts; f; a + b; a - 2 * b; -a; abs(b); mod(a, 7); round(p); floor(p); ceil(p); p * 4;
coalesce(a, b, 0); nullif(a, b); greatest(a, b); least(a, 10); a between b and 40; a in (1, 2, b);
s in ('x', 'y'); a is distinct from b; case when a > b then 'up' when a < b then 'down' end;
case s when 'x' then a else b end; not f or a > 50; lower(s); upper(u); trim(s); length(u);
concat(s, '!'); s || '-' || n; substr(u, 2, 3); left(u, 2); right(u, 2); replace(u, '/', '');
u like 'ab%'; u like '%/_d%'; cast(n as int); cast(ts as date); extract(year from d);
extract(month from ts); extract(hour from ts); d < cast(ts as date)
"""
EXPRESSIONS = {
    "duckdb": """
        a // 3; split_part(u, '/', 2); j ->> '$.k'; (j -> 'o' ->> 'n')::int; xs[1]; len(xs);
        list_contains(xs, 2); date_trunc('month', d); d + interval 3 day; date_diff('day', d, ts);
        strftime(d, '%Y-%m'); if(f, a, b); regexp_matches(u, '^[a-c]+/');
        regexp_extract(u, '/(\\w+)', 1); try_cast(s as int); epoch(ts)
    """,
    "postgres": """
        a / 3; split_part(u, '/', 2); j ->> 'k'; (j -> 'o' ->> 'n')::int; j #>> '{l,0}'; j ? 'k'; xs[1];
        jsonb_array_length(j -> 'l'); 2 = any(xs); date_trunc('month', ts); ts + interval '3 days';
        d - 7; u !~* '^A.*d'; d - date '2020-01-01'; to_char(d, 'YYYY-MM'); s ilike 'X%';
        position('/' in u); extract(epoch from ts)
    """,
    "snowflake": """
        split_part(u, '/', -1); j:k::string; j:o.n::int; j['l'][0]::string; array_size(xs); iff(f, a, b);
        dateadd(month, 2, d); datediff('day', d, ts); date_trunc(week, d); try_to_decimal(s);
        zeroifnull(a); dayname(d); decode(a, 1, 'one', 'more'); regexp_like(u, '[a-c]+/.*');
        regexp_substr(u, '/(.+)', 1, 1, 'e', 1); year(d); u ilike any ('%b%', 'z%'); charindex('/', u);
        last_day(d); nvl2(s, a, b)
    """,
    "bigquery": """
        div(a, 3); json_value(j, '$.k'); cast(json_extract_scalar(j, '$.o.n') as int64);
        xs[safe_offset(1)]; array_length(json_query_array(j, '$.l')); 2 in unnest(xs);
        date_sub(d, interval 1 month); date_trunc(d, year); date_diff(d, date(ts), day);
        format_date('%Y%m', d); split(u, '/')[safe_offset(1)]; regexp_contains(u, r'b/');
        safe_cast(s as int64); starts_with(u, 'ab'); unix_seconds(timestamp(ts));
        date(timestamp_seconds(a * 86400))
    """,
    "spark": """
        get_json_object(j, '$.o.n'); xs[0]; array_contains(xs, 2); date_add(d, 3); datediff(d, ts);
        a <=> b; add_months(d, 1); date_format(d, 'yyyy-MM'); u rlike 'b/'; instr(u, '/')
    """,
}


@cache
def engine_of(name):
    if name == "duckdb":
        return NativeEngine(Limits(), ("db", "main"), {})
    return TranslatingEngine(warehouse_for(name).dialect, Limits())


class Bench:
    """One table, `t`, on one warehouse."""

    def __init__(self, name="duckdb", **rules):
        self.engine = engine_of(name)
        self.dialect = dialect = self.engine.dialect
        fields = tuple(
            Field(
                dialect.fold(column),
                dialect.parse_type(TYPES[name.replace("databricks", "spark")].get(type_, type_)),
                **rules.get(column, {}),
            )
            for column, type_ in map(str.split, COLUMNS.split(", "))
        )
        self.space = Space([Table(dialect.fold("t"), fields)])

    def term(self, sql, rows=1):
        def leaf_of(row):
            def leaf(node):
                if isinstance(node, exp.Window):
                    return window_of(node, self.dialect, leaves, rows - 1)
                if isinstance(node, exp.Filter) or issubclass(kind_of(node, self.dialect), exp.AggFunc):
                    return aggregate_of(node, self.dialect, leaves)
                is_column = isinstance(node, exp.Column)
                return Cell(self.dialect.fold("t"), row, self.dialect.fold(node.name)) if is_column else None

            return leaf

        leaves = [leaf_of(row) for row in range(rows)]
        return term_of(parse(f"select {sql}", self.dialect).tree.expressions[0], self.dialect, leaves[0])

    def solved(self, *demands, rows=1):
        values = solve(demands, self.space, Random(0)).values
        return [{cell.column: v for cell, v in values.items() if cell.row == row} for row in range(rows)]

    def run(self, sql, rows):
        named = [{self.dialect.fold(name): value for name, value in row.items()} for row in rows]
        subject = Subject.of_sql(f"select {sql} from t", self.space, self.engine)
        return subject.run(Example({self.dialect.fold("t"): named})).rows

    def meets(self, condition):
        try:
            return self.run(condition, self.solved(Demand(self.term(condition))))[0][0] is True
        except QueryProblem:
            return False


def random_row(rng):
    row = {
        "a": rng.randint(-20, 90),
        "b": rng.randint(-20, 90),
        "p": Decimal(rng.randint(-900, 9000)) / 100,
        "s": rng.choice(["x", "Xy", " y ", "12", "paid"]),
        "u": rng.choice(["ab/cd", "b/e/f", "zebra", "Abc/1d"]),
        "n": str(rng.randint(0, 500)),
        "d": date(2019, 1, 1) + timedelta(rng.randint(0, 2500)),
        "ts": datetime(2019, 1, 1) + timedelta(hours=rng.randint(0, 60000)),
        "f": rng.random() < 0.5,
        "j": {"k": rng.choice("vw"), "o": {"n": rng.randint(0, 99)}, "l": ["e", "g"][: rng.randint(0, 2)]},
        "xs": rng.sample(range(5), rng.randint(1, 3)),
    }
    return {name: value for name, value in row.items() if rng.random() < 0.9}


def true_of(expression, value, rng):
    if value is None:
        return f"({expression}) is null"
    if isinstance(value, bool):
        return f"({expression})" if value else f"not ({expression})"
    if isinstance(value, str):
        return f"({expression}) = '{value}'"
    if isinstance(value, date):
        written = str(value.replace(tzinfo=None) if isinstance(value, datetime) else value)
        return f"({expression}) {rng.choice(['=', '<=', '>='])} '{written}'"
    return f"({expression}) " + rng.choice(
        [f"= {value}", f"> {value - 1}", f"< {value + 1}", f"<> {value + 1}"]
    )


def witnessed(name, rng, count):
    """For each of some random rows, a condition on each expression that the row meets."""
    expressions = [each.strip() for each in f"{EVERYWHERE};{EXPRESSIONS[name]}".split(";")]
    selected = ", ".join(f"{each} as c{at}" for at, each in enumerate(expressions))
    results = Bench(name).run(selected, [random_row(rng) for _ in range(count)])
    return [[true_of(*pair, rng) for pair in zip(expressions, row, strict=True)] for row in results]


@pytest.mark.parametrize("name", TYPES)
def test_each_function_is_inverted(name):
    bench, (conditions,) = Bench(name), witnessed(name, Random(1), 1)
    own = conditions if name == "duckdb" else conditions[EVERYWHERE.count(";") + 1 :]
    assert [each for each in own if not bench.meets(each)] == []


@pytest.mark.parametrize("name", TYPES)
def test_nine_in_ten_satisfiable_conjunctions_are_met(name):
    bench, rng = Bench(name), Random(2)
    conditions = [" and ".join(rng.sample(each, 5)) for each in witnessed(name, rng, 30)]
    missed = [each for each in conditions if not bench.meets(each)]
    assert len(missed) <= 3, "\n".join(missed)


@pytest.mark.parametrize(
    "condition",
    [
        "sum(a) = 7 and min(a) > 1",
        "max(a) < 3 and count(b) = 2",
        "count(distinct s) = 2",
        "count(*) filter (where a > 500) = 2 and avg(b) = 4",
        "bool_and(f) and not bool_or(s = 'x')",
        "max(case when s = 'x' then d end) > '2030-01-01'",
        "lag(a) over () = 5 and lag(a, 2) over () is null",
        "sum(a) over (rows between 1 preceding and current row) = 9",
    ],
)
def test_groups_and_windows(condition):
    bench = Bench()
    rows = bench.solved(Demand(bench.term(condition, rows=3)), rows=3)
    assert bench.run(condition, rows)[-1] == (True,)


@pytest.mark.parametrize(
    ("sql", "without"),
    [
        ("lower(s)", "s"),
        ("trim(s)", "s"),
        ("round(p, 1)", "p"),
        ("a // 2", "a / 2"),
        ("abs(a)", "a"),
        ("replace(s, 'Patient/', '')", "s"),
        ("date_trunc('month', d)", "d"),
    ],
)
def test_a_telling_value_shows_the_function(sql, without):
    bench = Bench()
    rows = bench.solved(Demand(bench.term(sql), Want.TELLING))
    assert bench.run(f"{sql} <> {without}", rows) == [(True,)]


def test_neighbours_of_a_bound():
    bench = Bench()
    assert bench.solved(
        Demand(bench.term("a"), Want.JUST_ABOVE, Const(10)),
        Demand(bench.term("p"), Want.JUST_BELOW, Const(Decimal("2.5"))),
        Demand(bench.term("d"), Want.JUST_BELOW, Const("2024-03-01")),
    ) == [{"a": 11, "p": Decimal("2.4"), "d": date(2024, 2, 29)}]


def test_rules_of_columns_are_kept_and_other_cells_stay_unset():
    bench = Bench(s={"accepted": ("new", "paid")}, a={"low": 1, "high": 5}, b={"not_null": True})
    (row,) = bench.solved(Demand(bench.term("s <> 'new' and (a > 5 or b is null or f)")))
    assert (row["s"], row["f"]) == ("paid", True)
    assert set(row) == {"s", "f", "b"}


def test_a_demand_that_cannot_be_met_is_named_and_a_soft_one_gives_way():
    bench = Bench()
    soft, hard, contrary = (Demand(bench.term(f"a = {n}"), is_hard=n > 1) for n in (1, 2, 3))
    solution = solve([soft, hard, contrary], bench.space, Random(0))
    assert solution == ({Cell("t", 0, "a"): 2}, [contrary, soft])


def test_unknown_functions_are_equal_on_equal_inputs():
    bench = Bench()
    assert bench.meets("sha256(s || 'x') = sha256(u || 'x') and s = 'k'")
    assert bench.meets("sha256(s) <> sha256(u)")


@pytest.mark.parametrize("bound", ["between 10 and 11", "= 15", "< 2"])
def test_a_score_is_built_from_many_answers(bound):
    answers = (
        f"case j ->> 'q{n}' when 'never' then 0 when 'some' then 1 when 'daily' then 3 end" for n in range(6)
    )
    assert Bench().meets(f"{' + '.join(answers)} {bound}")


def test_fields_of_structs_in_an_array():
    bench = Bench("bigquery")
    items = bench.dialect.parse_type("array<struct<Sku string, price struct<net int64>>>")
    bench.space = Space([Table("t", (Field("xs", items),))])
    assert bench.meets("xs[offset(1)].price.net = 7 and xs[offset(1)].sku = 'k' and xs[offset(0)].sku = 'm'")


def test_a_condition_on_the_clock_holds_on_any_day():
    assert Bench().meets("ts > current_timestamp and d < current_date - 30")


@pytest.mark.parametrize(
    "condition",
    [
        "lower(s) = 'paid' and s <> 'paid'",
        "d - 7 = '2021-09-19'",
        "d::text like '%-02-29'",
        "s like '%!%' escape '!'",
        "to_timestamp(j:at::int / 1000) > '2024-05-01'",
    ],
)
def test_values_that_pass_through_another_type(condition):
    assert Bench("snowflake").meets(condition)


def test_filters_in_json_paths_add_up():
    answer = """jsonb_path_query_first(j, '$.**.item[*] ? (@.id == "{}").answer[0].is_yes')::boolean"""
    assert Bench("postgres").meets(f"{answer.format('one')} and not {answer.format('two')}")


@pytest.mark.parametrize("condition", ["j:is_set::boolean", "j:a.b[1] = 'x' and j:['c d']::int > 3"])
def test_paths_after_a_colon(condition):
    assert Bench("databricks").meets(condition)
