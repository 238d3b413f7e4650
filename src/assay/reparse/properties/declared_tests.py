"""A data test as YAML declares it, with the name and the id that dbt gives it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from assay.reparse.properties.entries import Entry
from assay.reparse.properties.values import column_tags, expect, listed, tests_of, texts
from assay.reparse.store import NeedsDbt

_NAME = re.compile(r"(?:([a-zA-Z_]\w*)\.)?([a-zA-Z_]\w*)", re.ASCII)
_LONGEST_NAME = 63
# These may also stand beside the arguments, as they did before `config:`.
_SETTINGS = (
    "severity",
    "tags",
    "enabled",
    "where",
    "limit",
    "warn_if",
    "error_if",
    "fail_calc",
    "store_failures",
    "store_failures_as",
    "meta",
    "database",
    "schema",
    "alias",
)


@dataclass(frozen=True)
class DeclaredTest:
    unique_id: str
    name: str
    short_name: str
    metadata: dict[str, Any]
    column_name: str | None
    config: dict[str, Any]  # not rendered
    tags: list[str]  # of its column and its source
    description: str
    path: str


def declared_tests(entry: Entry, quote: Callable[[str], str], has_arguments_key: bool) -> list[DeclaredTest]:
    """In dbt's order."""
    tags = [*texts(entry.source.get("tags", [])), *texts(entry.data.get("tags", []))] if entry.source else []

    def declared(holder: dict[str, Any], column: str | None, tags: list[str]) -> Iterator[DeclaredTest]:
        for test in tests_of(holder):
            macro, arguments = _split(test)
            if column is not None:
                arguments["column_name"] = column
            if has_arguments_key:
                nested = expect(arguments.pop("arguments", {}), dict)
                arguments |= nested
            yield _declared(entry, macro, arguments, column, tags)

    on_columns: list[DeclaredTest] = []
    for column in listed(entry.data, "columns"):
        is_quoted = _quotes_columns(entry) if column.get("quote") is None else column["quote"]
        name = expect(column.get("name"), str)
        on_columns += declared(column, quote(name) if is_quoted else name, [*tags, *column_tags(column)])
    own = list(declared(entry.data, None, tags))
    return own + on_columns if entry.source else on_columns + own


def _quotes_columns(entry: Entry) -> bool:
    if not entry.source:
        return expect(entry.data.get("quote_columns") or False, bool)
    choices = (expect(part.get("quoting", {}), dict).get("column") for part in (entry.data, entry.source))
    return expect(next((choice for choice in choices if choice is not None), False), bool)


def _split(test: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(test, str):
        return test, {}
    given = dict(expect(test, dict))
    if "test_name" in given:
        return expect(given.pop("test_name"), str), given
    if len(given) != 1:
        raise NeedsDbt("a data test does not have one name")
    ((macro, arguments),) = given.items()
    return macro, dict(expect(arguments, dict))


def _declared(
    entry: Entry, macro: str, arguments: dict[str, Any], column: str | None, tags: list[str]
) -> DeclaredTest:
    if not (named := _NAME.fullmatch(macro)) or "model" in arguments:
        raise NeedsDbt(f"the data test '{macro}' is malformed")
    namespace, kind = named.groups()
    arguments["model"] = f"{{{{ get_where_subquery({entry.call}) }}}}"
    config = _take_config(arguments)
    description = expect(arguments.pop("description", ""), str)
    if "name" in arguments:
        name = short_name = expect(arguments.pop("name"), str)
        if not re.fullmatch(r"[\w-]+", name):
            raise NeedsDbt(f"dbt may refuse a data test named '{name}'")
    else:
        subject = ("source", kind, entry.source["name"]) if entry.source else (kind,)
        name, short_name = _names("_".join(filter(None, (namespace, *subject, entry.name))), arguments)
        if name != short_name:
            config.setdefault("alias", short_name)
    metadata = {"name": kind, "kwargs": arguments, "namespace": namespace}
    unique_id = f"test.{entry.package}.{name}.{_md5(name + repr(_as_texts(metadata)))[-10:]}"
    return DeclaredTest(
        unique_id, name, short_name, metadata, column, config, sorted(set(tags)), description, entry.path
    )


def _take_config(arguments: dict[str, Any]) -> dict[str, Any]:
    has_config = "config" in arguments
    nested = expect(arguments.pop("config", {}), dict)
    beside = {key: arguments.pop(key) for key in _SETTINGS if key in arguments}
    # With a `config:`, dbt refuses a setting that is given twice, and drops one that is false.
    if (
        beside.keys() & nested.keys()
        or (has_config and not all(beside.values()))
        or "sql_header" in arguments
    ):
        raise NeedsDbt("a data test's setting is misplaced")
    return {key: value for key, value in (beside | nested).items() if value is not None}


def _names(stem: str, arguments: dict[str, Any]) -> tuple[str, str]:
    """The whole name, and one that is short enough for a table."""
    words: list[Any] = []
    for key in sorted(arguments.keys() - {"model"}):
        value = arguments[key]
        words += value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    name = f"{stem}_" + "__".join(re.sub(r"\W+", "_", str(word), flags=re.ASCII) for word in words)
    return name, name if len(name) <= _LONGEST_NAME else f"{stem[:30]}_{_md5(name)}"


def _as_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_texts(value[key]) for key in sorted(value)}
    return [_as_texts(item) for item in value] if isinstance(value, list) else str(value)


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
