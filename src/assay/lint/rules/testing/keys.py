"""Tests of a table's key."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from assay.core.names import name_key
from assay.lint.context import Lint
from assay.lint.facts.data_tests import add_tests, declared, tests_disabled, with_arguments
from assay.lint.model_sql.models import data_test_sql_of
from assay.lint.rule import Finding, Fix, rule
from assay.project.data_tests import DataTest, data_test_nodes
from assay.project.model import Node

Tests: TypeAlias = Sequence[tuple[str, str | None]]  # names and columns

_UNIQUE = ("unique", "expect_column_values_to_be_unique", "unique_key")
_NOT_NULL = ("not_null", "expect_column_values_to_not_be_null")
_WHOLE_KEY = (
    "primary_key",
    "unique_combination_of_columns",
    "expect_compound_columns_to_be_unique",
    "valid_history",  # two rows with one id and start overlap
)
_KNOWN_PACKAGES = ("dbt_utils", "dbt_expectations", "elementary", "assay")
_NAME = re.compile(r'[\w.$]+|"[^"]+"|`[^`]+`')


@rule("E", "E", "E", remedy_varies=True, fix="unsafe", unless=("model-yaml-missing",))
def primary_key_untested(lint: Lint, *, key_tests: Sequence[str] = ()) -> Iterator[Finding]:
    """No test shows that a model has a key.

    A join that multiplies rows then goes unseen. Put `unique` and `not_null` on one column, or test several
    with `dbt_utils.unique_combination_of_columns`. Their equivalents in dbt_expectations and dbt_constraints
    count, and so does `assay.valid_history`. Your own generic or singular test counts if its SQL returns
    repeated keys, as `having count(*) > 1` does. If assay does not recognise your generic test, name it in
    `key_tests`. A `primary_key` constraint is enough only where the warehouse enforces it.
    """
    return _untested(lint, lint.latest_models, key_tests)


@rule("-", "E", "o", remedy_varies=True, fix="unsafe")
def source_key_untested(lint: Lint, *, key_tests: Sequence[str] = ()) -> Iterator[Finding]:
    """No test shows that a source table has a key.

    Duplicates from the loader are cheapest to catch where they enter. The same tests count as for
    `primary-key-untested`. If the table is a log that repeats rows, suppress the finding and say so.
    """
    return _untested(lint, lint.sources, key_tests)


def _untested(lint: Lint, nodes: Sequence[Node], key_tests: Sequence[str]) -> Iterator[Finding]:
    whole = {*_WHOLE_KEY, *(name.rpartition(".")[2] for name in key_tests)}
    for node in nodes:
        tests = [(test.name, test.column) for test in lint.tests_of(node)]
        primary = _constrained(node, "primary_key")
        if _has_key(node, tests, whole) or (primary and _enforces_constraints(lint, node)):
            continue
        custom = [test for test in lint.tests_of(node) if _may_test_key(test)]
        tests += [found for test in custom for found in _equivalents(lint, test)]
        if _has_key(node, tests, whole):
            continue
        if not node.version and _has_key(node, declared(lint, node), whole):
            yield tests_disabled(lint, node)
            continue
        unique, not_null = _columns(tests, _UNIQUE), _not_null(node, tests)
        configured = node.config.get("unique_key") or []
        key = primary or unique[:1] or ([configured] if isinstance(configured, str) else configured)
        remedy, fix = "Add `unique` and `not_null` to the column that identifies a row.", None
        if len(key) == 1 and _NAME.fullmatch(key[0]):
            missing = ["unique"] * (name_key(key[0]) not in map(name_key, unique))
            missing += ["not_null"] * (name_key(key[0]) not in not_null)
            remedy = f"Add {' and '.join(f'`{name}`' for name in missing)} to '{key[0]}'."
            fix = Fix(partial(add_tests, lint, node, missing, key[0]), False)
        elif len(key) > 1:
            name = "dbt_utils.unique_combination_of_columns"
            remedy = f"Add `{name}` for {', '.join(key)}."
            if "dbt_utils" in lint.project.packages:
                test = with_arguments(lint, name, {"combination_of_columns": list(key)})
                fix = Fix(partial(add_tests, lint, node, [test]), False)
        if any(test.name for test in custom):
            remedy += " If a test of your own checks the key, name it in this rule's `key_tests`."
        yield Finding(
            lint.places.of_entry(node), f"The key of '{node.name}' is not tested. {remedy}", node, fix
        )


def _may_test_key(test: DataTest) -> bool:
    """Its name does not say what it does, and it reads just one table."""
    is_known = test.name in (*_UNIQUE, *_NOT_NULL, "accepted_values") or test.namespace in _KNOWN_PACKAGES
    return not is_known and len(set(test.reads)) == 1


def _equivalents(lint: Lint, test: DataTest) -> Tests:
    """The usual tests that do what its SQL does."""
    node = lint.shared(_test_nodes)[test.entry["unique_id"]]
    if node.package != lint.project.name or not (sql := data_test_sql_of(lint, node)):
        return []
    unique = [("primary_key", None) if key[1:] else ("unique", key[0]) for key in sql.unique_keys]
    return [*unique, *(("not_null", column) for column in sql.required_columns)]


def _test_nodes(lint: Lint) -> dict[str, Node]:
    return {node.unique_id: node for node in data_test_nodes(lint.project)}


def _has_key(node: Node, tests: Tests, whole: Collection[str]) -> bool:
    if any(name in whole or (name == "unique_key" and not column) for name, column in tests):
        return True
    not_null = _not_null(node, tests)
    return any(
        name_key(column) in not_null or not _NAME.fullmatch(column) for column in _columns(tests, _UNIQUE)
    )


def _columns(tests: Tests, names: Collection[str]) -> list[str]:
    return [column for name, column in tests if column and name in names]


def _not_null(node: Node, tests: Tests) -> set[str]:
    constrained = (*_constrained(node, "primary_key"), *_constrained(node, "not_null"))
    return set(map(name_key, (*_columns(tests, _NOT_NULL), *constrained)))


def _constrained(node: Node, kind: str) -> list[str]:
    columns = node.entry.get("columns") or {}
    own = (
        name
        for name, column in columns.items()
        for each in column.get("constraints") or ()
        if each["type"] == kind
    )
    shared = (each for each in node.entry.get("constraints") or () if each["type"] == kind)
    return [*own, *(name for each in shared for name in each.get("columns") or ())]


def _enforces_constraints(lint: Lint, node: Node) -> bool:
    target = lint.project.target
    is_contracted = bool((node.config.get("contract") or {}).get("enforced"))
    is_stored = node.materialized in ("table", "incremental")
    return is_contracted and is_stored and target.warehouse.enforces_keys and not target.assumed
