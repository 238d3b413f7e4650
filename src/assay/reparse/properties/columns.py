"""The columns and constraints that an entry gives its node."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from assay.reparse.properties.declared_tests import DeclaredTest
from assay.reparse.properties.texts import Texts
from assay.reparse.properties.values import TEST_KEYS, column_tags, expect, listed, optional, texts, without
from assay.reparse.store import NeedsDbt
from assay.workspace.cache import digest

_READ = ("name", "description", "meta", "data_type", "constraints", "quote", "config", "tags", *TEST_KEYS)
_LEFT_TO_DBT = frozenset({"granularity", "dimension", "entity", "docs", "doc_blocks", "_extra"})
_CONSTRAINT_TYPES = ("check", "not_null", "unique", "primary_key", "foreign_key", "custom")
_UNIQUE = ("unique", "unique_combination_of_columns")


def column_of(column: Mapping[str, Any], render: Texts, version: tuple[int, ...]) -> dict[str, Any]:
    if not _LEFT_TO_DBT.isdisjoint(column):
        raise NeedsDbt(f"the column '{column.get('name')}' has a rare key")
    tags = list(dict.fromkeys(column_tags(column)))
    meta = expect(column.get("meta", {}), dict) | expect(column.get("config", {}).get("meta", {}), dict)
    return {
        "name": expect(column.get("name"), str),
        **render.described(column),
        "meta": meta,
        "data_type": optional(column.get("data_type"), str),
        "constraints": constraints_of(column),
        "quote": optional(column.get("quote"), bool),
        "config": {"meta": meta, "tags": tags},
        "tags": tags,
        "granularity": None,
        **({"dimension": None, "entity": None} if version >= (1, 12) else {}),
        **without(column, *_READ),  # such as BigQuery's policy_tags
    }


def constraints_of(holder: Mapping[str, Any], lists: Iterable[str] = ("to_columns",)) -> list[dict[str, Any]]:
    def filled(given: dict[str, Any]) -> dict[str, Any]:
        if given.get("type") not in _CONSTRAINT_TYPES:
            raise NeedsDbt("a constraint has no known type")
        return {
            "type": given["type"],
            **{key: optional(given.get(key), str) for key in ("name", "expression")},
            **{key: expect(given.get(key, True), bool) for key in ("warn_unenforced", "warn_unsupported")},
            "to": optional(given.get("to"), str),
            **{key: texts(given.get(key, [])) for key in lists},
        }

    return [filled(given) for given in listed(holder, "constraints")]


def foreign_targets(node: Mapping[str, Any]) -> list[str]:
    """Each counts among a model's refs or sources."""
    holders = (node, *node["columns"].values())
    every = (constraint for holder in holders for constraint in holder["constraints"])
    return [each["to"] for each in every if each["type"] == "foreign_key" and each["to"]]


def contract_checksum(model: Mapping[str, Any]) -> str:
    def printed(constraints: Sequence[dict[str, Any]], level: str) -> str:
        each = (
            f"{level}LevelConstraint(type=<ConstraintType.{given['type']}: {given['type']!r}>, "
            + ", ".join(f"{key}={value!r}" for key, value in without(given, "type").items())
            + ")"
            for given in constraints
        )
        return f"[{', '.join(each)}]"

    if not model["columns"] or model["language"] != "sql":
        raise NeedsDbt("the contract cannot be enforced")
    state = "".join(
        f"|{name}{column['data_type']}{printed(column['constraints'], 'Column')}"
        for name, column in sorted(model["columns"].items())
    )
    if (materialized := model["config"]["materialized"]) in ("table", "incremental"):
        state += materialized + printed(model["constraints"], "Model")
    return digest(state.encode())


def primary_key(model: Mapping[str, Any], tests: Iterable[tuple[DeclaredTest, bool]]) -> list[str]:
    """dbt's guess. Each test comes with whether it is enabled."""
    shared = [each["columns"] for each in model["constraints"] if each["type"] == "primary_key"]
    own = [
        [name]
        for name, column in model["columns"].items()
        for each in column["constraints"]
        if each["type"] == "primary_key"
    ]
    if own and len(own + shared) > 1:
        raise NeedsDbt("a model has two primary keys")
    if shared or own:
        return sorted((shared or own)[0])
    unique: dict[bool, set[str]] = {True: set(), False: set()}
    not_null: set[str] = set()
    for test, is_enabled in tests:
        given = test.metadata["kwargs"]
        named = [name] if isinstance(name := given.get("column_name"), str) else None
        named = named or given.get("combination_of_columns")
        names = {name for name in named if isinstance(name, str)} if isinstance(named, list) else set()
        if test.metadata["name"] in _UNIQUE:
            unique[is_enabled] |= names
        elif test.metadata["name"] == "not_null":
            not_null |= names
    return sorted(not_null & (unique[True] | unique[False]) or unique[True] or unique[False])
