"""Reads the values of an entry. One that dbt might refuse, or read in its own way, is left to dbt."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from assay.reparse.store import NeedsDbt

T = TypeVar("T")
TEST_KEYS = ("tests", "data_tests")
# Adapters rename these keys, however deep they lie in a source, and in a config.
_RENAMED = frozenset(
    {"dbname", "pass", "project", "dataset", "target_project", "target_dataset", "catalog", "retries"}
    | {"timeout_seconds", "dataproc_region"}
)


def expect(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise NeedsDbt(f"{value!r} is not a {kind.__name__}")
    return value


def optional(value: Any, kind: type[T]) -> T | None:
    return None if value is None else expect(value, kind)


def texts(value: Any) -> list[str]:
    return [expect(item, str) for item in expect(value, list)]


def tags_of(config: Mapping[str, Any]) -> list[str]:
    """In a config, one tag needs no list."""
    tags = config.get("tags", [])
    return [tags] if isinstance(tags, str) else texts(tags)


def column_tags(column: Mapping[str, Any]) -> list[str]:
    return [*texts(column.get("tags", [])), *tags_of(expect(column.get("config", {}), dict))]


def listed(holder: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    return [expect(item, dict) for item in expect(holder.get(key, []), list)]


def tests_of(holder: Mapping[str, Any]) -> list[Any]:
    given = [expect(holder[key], list) for key in TEST_KEYS if key in holder]
    if len(given) > 1:
        raise NeedsDbt("an entry has both 'tests' and 'data_tests'")
    return given[0] if given else []


def without(holder: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in holder.items() if key not in keys}


def same(one: Any, other: Any) -> bool:
    """For `==`, 1 is True and keys have no order. Both can change a test's name."""
    return repr(one) == repr(other)


def check_plain(value: Any, *, may_be_renamed: bool = False) -> None:
    """A date, or a key that is no text, is not the same after a manifest has held it."""
    if isinstance(value, dict):
        texts(list(value))
        if may_be_renamed and not _RENAMED.isdisjoint(value):
            raise NeedsDbt("the adapter may rename a key")
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            check_plain(item, may_be_renamed=may_be_renamed)
    elif not isinstance(value, str | int | float | None):
        raise NeedsDbt(f"{value!r} is no plain value")
