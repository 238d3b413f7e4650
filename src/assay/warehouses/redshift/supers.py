"""The functions of SUPER values, and those that read JSON text."""

from __future__ import annotations

from decimal import Decimal
from functools import partial
from typing import Any

from sqlglot import exp

from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog
from assay.engine.translate.typed import Typed
from assay.sql.problems import Code, SqlError, UnsupportedSql
from assay.sql.syntax.nodes import function_name
from assay.sql.types import Kind
from assay.warehouses.postgres.json.documents import as_text, members, parts, type_name
from assay.warehouses.redshift.documents import dump, held, load, parse
from assay.warehouses.redshift.types import SUPER, TEXT
from assay.warehouses.shared.decimals import scale_of

functions = Catalog()
python, builder = functions.python, functions.builder
_DEEPEST_PATH = 5

python("json_parse(text) -> super")(parse)
functions.unsupported(
    "size, json_size, decimal_precision, decimal_scale(super) -> int4",
    "[](super, text) -> super",
    "is_char, is_decimal, is_float(super) -> bool",
    "+, -, *, /, %(super, any) -> super",
    "+, -, *, /, %(any, super) -> super",
    "abs, ceil, ceiling, floor, round, sign, trunc(super) -> super",
)


@python(".(super, text) -> super")
def attribute(document: str, name: str) -> str | None:
    value = load(document)
    if not isinstance(value, dict):
        return None
    if any(key.lower() == name.lower() != key for key in value):
        raise UnsupportedSql(
            f"Reading the attribute '{name}', whose key has capitals, is not supported: "
            "it depends on the setting enable_case_sensitive_identifier."
        )
    return held(value.get(name.lower()))


@python("[](super, int8) -> super")
def element(document: str, index: int) -> str | None:
    value = load(document)
    return held(value[index]) if isinstance(value, list) and 0 <= index < len(value) else None


@builder("json_serialize(super) -> text", strict=False)
def json_serialize(binder: Binder, value: Typed) -> str:
    if value.origin or value.is_absent:  # a column. The end of a path may be JSON's null or SQL's.
        return value.sql
    problem = UnsupportedSql("json_serialize of a null that is not a column is not supported.")
    return f"coalesce({value.sql}, {binder.failure(problem, value.sql)})"


@python("json_typeof(super) -> text", strict=False)
def json_typeof(document: str | None) -> str:
    if document is None:
        raise UnsupportedSql("json_typeof of a null is not supported: it may be NULL or 'null'.")
    return type_name(document)


def _declare_test(name: str, kinds: str, bits: int = 0) -> None:
    @python(name + "(super) -> bool", strict=False)
    def is_of_type(document: str | None) -> bool:
        if document is None or type_name(document) not in kinds.split():
            return False
        return not bits or (not scale_of(Decimal(document)) and -(2**bits) <= int(document) < 2**bits)


for _name, _kinds in (
    ("array", "array"),
    ("object", "object"),
    ("varchar", "string"),
    ("boolean", "boolean"),
):
    _declare_test(f"is_{_name}", _kinds)
_declare_test("is_scalar", "boolean number string")
for _name, _bits in (("smallint", 15), ("integer", 31), ("bigint", 63)):
    _declare_test(f"is_{_name}", "number", _bits)


def _array(*items: str | None) -> str:
    return dump([load(item or "null") for item in items])


def _object(*items: str | None) -> str:
    values = load(_array(*items))
    keys = values[::2]
    if len(values) % 2 or not all(isinstance(key, str) for key in keys) or len(set(keys)) < len(keys):
        raise UnsupportedSql("object needs pairs of a key and a value, with different text in each key.")
    return dump(dict(zip(keys, values[1::2], strict=True)))


def _constructed(make: Any, binder: Binder, *values: Typed) -> str:
    return binder.python(make, [binder.cast(value, SUPER) for value in values], SUPER, strict=False)


for _name, _make, _empty in (("array", _array, "'[]'"), ("object", _object, "'{}'")):
    builder(_name + "() -> super")(partial(lambda empty, _binder: empty, _empty))
    builder(_name + "(any...) -> super", strict=False)(partial(_constructed, _make))


def items_of(document: str) -> list[Any]:
    if not isinstance(value := load(document), list):
        raise UnsupportedSql(
            f"Using {document[:60]} as an array is not supported, because it is not an array."
        )
    return value


@python("get_array_length(super) -> int8")
def get_array_length(document: str) -> int:
    return len(items_of(document))


@python("array_concat(super, super) -> super")
def array_concat(first: str, second: str) -> str:
    return dump(items_of(first) + items_of(second))


@python("array_flatten(super) -> super")
def array_flatten(document: str) -> str:
    def flat(value: Any) -> list[Any]:
        return [leaf for item in value for leaf in flat(item)] if isinstance(value, list) else [value]

    return dump(flat(items_of(document)))


@python("subarray(super, int8, int8) -> super")
def subarray(document: str, start: int, length: int) -> str:
    items = items_of(document)
    if length < 0 or start < -len(items):
        raise UnsupportedSql(f"subarray from {start} for {length} elements is not supported.")
    return dump(items[start:][:length])


@python("split_to_array(text, text?) -> super")
def split_to_array(text: str, delimiter: str = ",") -> str:
    if not text or not delimiter:
        raise UnsupportedSql("split_to_array of empty text, or by it, is not supported.")
    return dump(text.split(delimiter))


@python("is_valid_json, can_json_parse(text) -> bool")
def is_valid_json(text: str) -> bool:
    try:
        load(text)
    except ValueError:
        if not text.strip():
            raise UnsupportedSql("Reading empty text as JSON is not supported.") from None
        return False
    return True


@python("is_valid_json_array(text) -> bool")
def is_valid_json_array(text: str) -> bool:
    return is_valid_json(text) and type_name(text) == "array"


def _is_readable(text: str, kind: str, null_if_invalid: bool) -> bool:
    if not is_valid_json(text):
        if null_if_invalid:
            return False
        raise SqlError(f"'{text[:60]}' is not valid JSON.")
    if type_name(text) != kind:
        raise UnsupportedSql(f"Reading '{text[:60]}' as a JSON {kind} is not supported.")
    return True


def _extracted(text: str) -> str | None:
    if type_name(text) in ("array", "object") and dump(load(text)) != text:
        raise UnsupportedSql("Extracting an array or an object that is not compact JSON is not supported.")
    return as_text(text)


@python("json_array_length(text, bool?) -> int4")
def json_array_length(text: str, null_if_invalid: bool = False) -> int | None:
    return len(parts(text)) if _is_readable(text, "array", null_if_invalid) else None


@python("json_extract_array_element_text(text, int8, bool?) -> text")
def json_extract_array_element_text(text: str, index: int, null_if_invalid: bool = False) -> str | None:
    if not _is_readable(text, "array", null_if_invalid):
        return None
    found = _extracted(parts(text)[index]) if 0 <= index < len(parts(text)) else ""
    if found is None:
        raise UnsupportedSql("Extracting an element that is null is not supported.")
    return found


def _at_path(is_blank_null: bool, null_if_invalid: bool, text: str, *path: str) -> str | None:
    if not _is_readable(text, "object", null_if_invalid):
        return None
    for name in path:
        text = members(text).get(name, "null") if type_name(text) == "object" else _beyond(text)
    if (found := _extracted(text)) is None and not is_blank_null:
        raise UnsupportedSql(
            f"json_extract_path_text finds no value at '{'.'.join(path)}', and Redshift may give NULL or ''. "
            "Write nullif(json_extract_path_text(...), '')."
        )
    return found


def _beyond(text: str) -> str:
    if type_name(text) != "null":
        raise UnsupportedSql(f"A path that goes on into the JSON {type_name(text)} is not supported.")
    return text


@builder("json_extract_path_text(text, any...) -> text")
def json_extract_path_text(binder: Binder, text: Typed, *rest: Typed) -> str:
    *path, flag = rest if rest[-1].type.kind is Kind.BOOLEAN else (*rest, binder.boolean("false"))
    if not 0 < len(path) <= _DEEPEST_PATH:
        raise binder.dialect.refusal("A JSON path has one to five elements.", code=Code.TYPE_MISMATCH)
    around = binder.node and binder.node.parent
    is_blank_null = (
        isinstance(around, exp.Anonymous)
        and function_name(around) == "nullif"
        and around.expressions[-1] == exp.Literal.string("")
    )
    names = [binder.cast(name, TEXT) for name in path]
    return binder.python(_at_path, [binder.boolean(str(is_blank_null)), flag, text, *names], TEXT)
