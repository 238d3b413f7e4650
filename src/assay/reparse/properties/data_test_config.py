"""The config of a data test."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from assay.reparse.properties.values import check_plain, expect, optional, tags_of
from assay.reparse.store import NeedsDbt

_DEFAULTS: dict[str, Any] = {
    "enabled": True,
    "alias": None,
    "schema": "dbt_test__audit",
    "database": None,
    "tags": [],
    "meta": {},
    "group": None,
    "materialized": "test",
    "severity": "ERROR",
    "store_failures": None,
    "store_failures_as": None,
    "where": None,
    "limit": None,
    "fail_calc": "count(*)",
    "warn_if": "!= 0",
    "error_if": "!= 0",
}
_NOT_TEXT: dict[str, type] = {
    "enabled": bool,
    "store_failures": bool,
    "limit": int,
    "tags": list,
    "meta": dict,
}
# dbt checks these, or merges them in a way of their own.
_LEFT_TO_DBT = frozenset(
    {"group", "materialized", "static_analysis", "sql_header", "docs", "contract", "quoting", "grants"}
    | {"column_types", "packages", "pre-hook", "post-hook", "pre_hook", "post_hook"}
)


def merged(layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Tags and meta add up. Of anything else, the last stands."""
    config: dict[str, Any] = {}
    for layer in layers:
        added: dict[str, Any] = {}
        if config and "tags" in layer:
            added["tags"] = tags_of(config) + tags_of(layer)
        if "meta" in layer:
            added["meta"] = config.get("meta", {}) | expect(layer["meta"], dict)
        config = {**config, **layer, **added}
    return config


def full_config(layers: Iterable[Mapping[str, Any]], unset: Iterable[str]) -> dict[str, Any]:
    """`unset` has the further keys that this version of dbt writes."""
    given = merged(layers)
    check_plain(given)
    check_plain(dict.fromkeys(given), may_be_renamed=True)
    if not _LEFT_TO_DBT.isdisjoint(given):
        raise NeedsDbt("a data test has a rare config")
    config: dict[str, Any] = {**_DEFAULTS, **dict.fromkeys(unset), **given, "tags": tags_of(given)}
    for key, default in _DEFAULTS.items():
        (optional if default is None else expect)(config[key], _NOT_TEXT.get(key, str))
    if config["severity"].lower() not in ("warn", "error"):
        raise NeedsDbt("a data test has no known severity")
    if config["store_failures_as"] is not None:
        config["store_failures"] = config["store_failures_as"] != "ephemeral"
    elif config["store_failures"] is not None:
        config["store_failures_as"] = "table" if config["store_failures"] else "ephemeral"
    return config
