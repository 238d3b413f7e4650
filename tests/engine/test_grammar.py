"""The notation of grammars, and what a user is told of SQL that breaks one."""

import itertools
import re

import pytest

from assay.engine.base import Limits
from assay.engine.translated import TranslatingEngine
from assay.sql.problems import SqlError, UnsupportedSql
from assay.sql.syntax.notation import Grammar
from assay.warehouses import warehouse_for


@pytest.mark.parametrize(
    ("rules", "pattern"),
    [
        ("top = A B? C*", "AB?C*"),
        ("top = (A | B C),", "(A|BC)(,(A|BC))*"),
        ("top = A? B? {C ,} | A A", "A?B?[C,]|AA"),
        ("top = {A B C} - other other*\nother = B", "[AC]B*"),
        ("top = A B\ntop |= A C", "A[BC]"),
        ("top = A\ntop = B top? C", "BC|BBCC"),
    ],
)
def test_a_grammar_takes_what_the_same_regular_expression_does(rules, pattern):
    grammar = Grammar("top", rules)
    for symbols in (list(each) for size in range(1, 6) for each in itertools.product("ABC,", repeat=size)):
        assert (grammar.fault(symbols) is None) == bool(re.fullmatch(pattern, "".join(symbols))), symbols


@pytest.mark.parametrize(
    ("adapter", "before", "after", "kind", "said"),
    [
        (
            "postgres",
            "select case when true ",
            "1 end",
            UnsupportedSql,
            "near '1' is a syntax error for postgres",
        ),
        ("postgres", "select 1 from (select 1 ", "day) as z", UnsupportedSql, "keyword DAY"),
        ("postgres", "select 1 from (select 1 as ", "k)", UnsupportedSql, "with no alias"),
        ("postgres", "select 1 ", "!=-1", SqlError, "Put a space before the sign"),
        ("bigquery", "select 1 as a, 2 as ", "rows", UnsupportedSql, "keyword ROWS .* quote it"),
        ("bigquery", "select 'a", r"\d'", SqlError, "no escape .d. For a pattern, write r'...'"),
        ("bigquery", "select ", "1 where false", SqlError, r"Add FROM \(SELECT 1\)"),
        (
            "bigquery",
            "select x + 1 from unnest([1]) x group by 1 having ",
            "x + 1 > 0",
            SqlError,
            "Use its alias",
        ),
    ],
)
def test_a_message_names_the_place_and_the_remedy(adapter, before, after, kind, said):
    with pytest.raises(kind, match=said) as raised:
        TranslatingEngine(warehouse_for(adapter).dialect, Limits()).run(before + after, [])
    assert abs(raised.value.offset - len(before)) <= len("1 as ")


@pytest.mark.parametrize("adapter", ["postgres", "bigquery", "snowflake", "spark", "trino"])
@pytest.mark.parametrize("form", ["replace({}, 'a', 'b')", "substring({}, 1)", "({})", "(select {})"])
def test_deep_nesting_is_read(adapter, form):
    sql = "'c'"
    for _ in range(60):
        sql = form.format(sql)
    assert (
        len(TranslatingEngine(warehouse_for(adapter).dialect, Limits()).describe(f"select {sql} as v", []))
        == 1
    )
