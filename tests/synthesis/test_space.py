"""Which rows are possible, and which values are believable."""

import random
from datetime import date
from decimal import Decimal

import pytest

from assay.sql.types import Kind, SqlType
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Link, Table

INT, TEXT, DATE = SqlType(Kind.INTEGER, "int", 32), SqlType(Kind.TEXT, "text"), SqlType(Kind.DATE, "date")
ORDERS = Table(
    "orders",
    (
        Field("id", INT, not_null=True),
        Field("customer_id", INT),
        Field("status", TEXT, accepted=("open", "paid")),
        Field("amount", SqlType(Kind.DECIMAL, "numeric(6, 2)", 6, 2), low=0, refused=(0,)),
        Field("tax", INT),
        Field("note", TEXT, is_carried=True, not_null=True),
        Field("code", TEXT, patterns=(r"^[A-Z]{2}-\d+$",)),
    ),
    keys=(("id",),),
    links=(Link("customer_id", "customers", "id"),),
)
CUSTOMERS = Table(
    "customers", (Field("id", INT), Field("email", TEXT, not_null=True), Field("born", DATE)), keys=(("id",),)
)
SPACE = Space([ORDERS, CUSTOMERS])


def test_examples_are_equal_by_their_values():
    assert Example({"t": [{"a": 1, "b": None}], "u": []}) == Example({"t": [{"a": 1}]})
    assert len({Example({"t": [{"a": value}]}) for value in (1, True, "1", [1], [1])}) == 4


def test_plain_values_are_believable_and_differ_between_columns():
    example = SPACE.plain_example(2)
    first, second = example.rows("orders")
    assert (first["id"], second["id"], first["status"], second["status"]) == (1, 2, "open", "paid")
    assert len({first["amount"], first["tax"], second["amount"], second["tax"]}) == 4
    assert example.rows("customers")[0] == {"id": 1, "email": "ann@example.com", "born": date(2024, 1, 10)}
    assert "code" in first
    assert SPACE.allows(example)


@pytest.mark.parametrize(
    "rows",
    [
        [{"tax": 1}],
        [{"id": 1}, {"id": 1}],
        [{"id": 2**31}],
        [{"id": Decimal("1.5")}],
        [{"id": 1, "status": "lost"}],
        [{"id": 1, "amount": 0}],
        [{"id": 1, "amount": -1}],
        [{"id": 1, "amount": 10000}],
        [{"id": 1, "code": "x"}],
        [{"id": 1, "customer_id": 7}],
        [{"id": 1, "note": "a"}, {"id": 2}],
    ],
)
def test_impossible_rows_are_refused_and_repaired(rows):
    assert not SPACE.allows(Example({"orders": rows}))
    assert SPACE.allows(SPACE.repaired(Example({"orders": rows})))


def test_a_column_that_decides_nothing_may_be_left_out():
    assert SPACE.allows(Example({"orders": [{"id": 1}, {"id": 2}]}))


def test_repair_makes_any_rows_possible_and_leaves_possible_ones_alone():
    rng = random.Random(1)
    for _ in range(200):
        rows = [
            {field.name: rng.choice([None, None, 1, 2, -1, "open"]) for field in ORDERS.fields}
            for _ in range(rng.randint(1, 4))
        ]
        repaired = SPACE.repaired(Example({"orders": rows}))
        assert SPACE.allows(repaired), rows
        assert SPACE.repaired(repaired) == repaired
