import random
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import duckdb
import pytest
import yaml
from jinja2 import Template

from assay.engine.values import Json
from assay.execution.convert import Converter
from assay.execution.spell import Unspellable, csv_cell, yaml_cell
from assay.files.cells import cell_from_yaml
from assay.files.yaml_tree import parse_yaml
from assay.sql.types import Column, Kind, SqlType
from assay.templating import has_jinja
from assay.warehouses import warehouse_for

DUCKDB = warehouse_for("duckdb")
TEXT, INTEGER = SqlType(Kind.TEXT, "varchar"), SqlType(Kind.INTEGER, "bigint")
PARTS = [
    "010",
    "1e3",
    "null",
    "No",
    "2024-01-31",
    "{{ x }}",
    "{#",
    "'",
    '"',
    "\\",
    " ",
    "\n",
    ": ",
    ",",
    "é",
    "#",
    "a",
]
FIELDS = (Column("a", INTEGER), Column("b", TEXT))


def text(rng):
    return "".join(rng.choices(PARTS, k=rng.randrange(4)))


def moment(rng):
    return datetime(2024, 1, 1) + timedelta(seconds=rng.randrange(10**8), microseconds=rng.choice([0, 120]))


MAKERS = {
    TEXT: text,
    INTEGER: lambda rng: rng.randrange(-(2**62), 2**62),
    SqlType(Kind.BOOLEAN, "boolean"): lambda rng: rng.random() < 0.5,
    SqlType(Kind.DECIMAL, "decimal(38,9)", 38, 9): lambda rng: Decimal(
        rng.randrange(10 ** rng.randrange(1, 25))
    ).scaleb(-rng.randrange(10)),
    SqlType(Kind.FLOAT, "double"): lambda rng: rng.choice(
        [rng.random() * 10 ** rng.randrange(-20, 20), 1e999]
    ),
    SqlType(Kind.DATE, "date"): lambda rng: date(2024, 1, 1) + timedelta(rng.randrange(999)),
    SqlType(Kind.TIME, "time"): lambda rng: time(rng.randrange(24), 30),
    SqlType(Kind.TIMESTAMP, "timestamp"): moment,
    SqlType(Kind.TIMESTAMPTZ, "timestamptz"): lambda rng: moment(rng).replace(
        tzinfo=timezone(timedelta(minutes=rng.choice([0, 330, -480])))
    ),
    SqlType(Kind.BINARY, "blob"): lambda rng: b"\xff" + rng.randbytes(3),
    SqlType(Kind.JSON, "json"): lambda rng: Json(rng.choice(['{"a": {"b": [1, null]}}', '"x"', "1", "null"])),
    SqlType(Kind.ARRAY, "varchar[]", element=TEXT): lambda rng: [text(rng), rng.choice([None, "b"])],
    SqlType(Kind.STRUCT, "struct(a bigint, b varchar)", fields=FIELDS): lambda rng: {"a": 1, "b": text(rng)},
}


def render(text):
    return Template(text).render() if has_jinja(text) else text


def as_dbt_writes(cell, type_):
    if isinstance(cell, (str, date)):
        return "cast('{}' as {})".format(str(cell).replace("'", "''"), type_.name)
    return f"cast({cell} as {type_.name})"


def rendered(cell):
    if isinstance(cell, list):
        return list(map(rendered, cell))
    if isinstance(cell, dict):
        return {key: rendered(item) for key, item in cell.items()}
    return render(cell) if isinstance(cell, str) else cell


@pytest.mark.parametrize("type_", MAKERS, ids=lambda type_: type_.name)
def test_assay_and_dbt_read_the_value_back(type_):
    rng, convert, database = random.Random(1), Converter(is_input=False).convert, duckdb.connect()
    for value in (MAKERS[type_](rng) for _ in range(40)):
        for for_dbt in (False, True):
            try:
                typed = f"{{a: {yaml_cell(value, type_, DUCKDB, for_dbt=for_dbt)}}}"
            except Unspellable:
                assert for_dbt
                assert "\\n" in repr(value)
                continue
            item = parse_yaml(typed, "").entries["a"]
            assert convert(cell_from_yaml(item, lambda scalar: render(scalar.text)), type_) == value
            if for_dbt:
                sql = as_dbt_writes(rendered(yaml.safe_load(typed)["a"]), type_)
                given = str(value) if isinstance(value, datetime) else getattr(value, "text", value)
                same = f"select {sql} is not distinct from cast(? as {type_.name})"
                assert database.execute(same, [given]).fetchone() == (True,), typed
        if value != "":
            assert convert(csv_cell(value, type_, DUCKDB, for_dbt=False), type_) == value


def test_csv_has_no_empty_text():
    assert csv_cell(None, TEXT, DUCKDB) == ""
    with pytest.raises(Unspellable, match="empty text"):
        csv_cell("", TEXT, DUCKDB)


@pytest.mark.parametrize(
    ("adapter", "value", "type_", "typed"),
    [
        ("postgres", [1, None], SqlType(Kind.ARRAY, "bigint[]", element=INTEGER), '"{1,NULL}"'),
        ("snowflake", Json('{"a": "1"}'), SqlType(Kind.JSON, "variant"), '{a: "1"}'),
        ("bigquery", Json('{"a": true}'), SqlType(Kind.JSON, "json"), "{a: true}"),
        (
            "bigquery",
            {"a": 1, "b": "x"},
            SqlType(Kind.STRUCT, "", fields=FIELDS),
            """'struct(1 as a, "x" as b)'""",
        ),
    ],
)
def test_nested_values_take_the_forms_in_dbts_manual(adapter, value, type_, typed):
    assert yaml_cell(value, type_, warehouse_for(adapter)) == typed
