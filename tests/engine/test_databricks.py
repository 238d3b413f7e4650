"""Where Databricks departs from Spark. The answers follow the rules in its SQL reference."""

from decimal import Decimal

import pytest

from assay.engine.base import Limits, RowsTable
from assay.engine.translated import TranslatingEngine
from assay.sql.problems import Code, SqlError, UnsupportedSql
from assay.sql.tables import TableName
from assay.sql.types import UNKNOWN, Column
from assay.warehouses import warehouse_for

ENGINE = TranslatingEngine(warehouse_for("databricks").dialect, Limits())
DOCUMENT = (
    '{"Buyer": "kim", "post code": "0150", "gift": null, "total": 12.50, "ab": 1, "AB": 2,'
    ' "lines": [{"sku": "x", "n": 2}, {"sku": "y", "n": 1}]}'
)
ORDERS = RowsTable(
    TableName(None, None, "orders"), (Column("raw", ENGINE.dialect.parse_type("string")),), [(DOCUMENT,)]
)


def value_of(expression):
    ((value,),) = ENGINE.run(f"select {expression} as v from orders", [ORDERS]).rows
    return value


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("raw:buyer", "kim"),
        ("orders.raw:BUYER::string", "kim"),
        ("raw:['Buyer']", "kim"),
        ("raw:['buyer']", None),
        ("raw:`Post Code`", "0150"),
        ("raw:['AB']::int", 2),
        ("raw:gift is null", True),
        ("raw:missing.deeper[3]", None),
        ("raw:total::decimal(5, 2)", Decimal("12.50")),
        ("raw:lines[1]", '{"sku":"y","n":1}'),
        ("raw:lines[0].n::int + 1", 3),
        ("raw:lines[*].sku", '["x","y"]'),
        ("from_json(raw:lines[*].n, 'array<int>')", [2, 1]),
        ("transform(array(raw), x -> x:buyer)", ["kim"]),
        ("'not json':a", None),
        ("parse_json(raw):buyer::string", None),
        ("parse_json(raw):Buyer::string", "kim"),
        ("parse_json(raw):gift is null", False),
        ("cast(struct(raw:buyer) as struct<name: string>).name", "kim"),
        ("iff(raw:gift is null, 'no', 'yes')", "no"),
        ("raw:buyer?::int", None),
    ],
)
def test_expressions(expression, expected):
    assert value_of(expression) == expected


@pytest.mark.parametrize(
    "expression", ["raw:ab", "raw:total", "parse_json(raw):lines[*]", "raw:lines[*].other"]
)
def test_a_path_with_no_sure_answer_is_unsupported(expression):
    with pytest.raises(UnsupportedSql):
        value_of(expression)


@pytest.mark.parametrize("expression", ["raw:buyer::int", "cast(raw:buyer as int)"])
def test_a_plain_cast_that_fails_depends_on_ansi_mode(expression):
    with pytest.raises(UnsupportedSql) as raised:
        value_of(expression)
    assert raised.value.code is Code.ANSI_MODE


def test_qualify_needs_a_window_function():
    with pytest.raises(SqlError, match="needs a window function"):
        ENGINE.describe("select n from values (1) v(n) qualify true", [])


def test_qualify_sees_aliases():
    sql = "select -n as m, n % 2 as odd from values (1), (2), (3) v(n) "
    sql += "qualify row_number() over (partition by odd order by m) = 1"
    assert sorted(ENGINE.run(sql, []).rows) == [(-3, 1), (-2, 0)]


def test_functions_that_cannot_be_computed_have_types_and_their_arguments_are_checked():
    sql = "select h3_longlatash3(1, 2, 3) a, st_area(st_geomfromtext({0})) b, ai_summarize(raw) c from orders"
    assert [c.type.name for c in ENGINE.describe(sql.format("raw"), [ORDERS])] == [
        "bigint",
        "double",
        "string",
    ]
    with pytest.raises(SqlError) as raised:
        ENGINE.describe(sql.format("row_text"), [ORDERS])
    assert raised.value.code is Code.UNKNOWN_COLUMN


def test_a_type_that_depends_on_ansi_mode_is_not_known():
    columns = ENGINE.describe("select coalesce(raw, 0) as a, 1 as b from orders", [ORDERS])
    assert [column.type for column in columns] == [UNKNOWN, ENGINE.dialect.parse_type("int")]
