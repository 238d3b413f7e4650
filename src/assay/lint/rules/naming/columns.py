"""What columns are called."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from assay.core.english import snake_case
from assay.core.errors import Position
from assay.core.names import name_key
from assay.lint.context import Lint
from assay.lint.layers import Layer
from assay.lint.model_sql.facts import Output
from assay.lint.model_sql.models import sql_of
from assay.lint.rule import Finding, rule
from assay.project.model import Node

_NONE: Mapping[str, Any] = MappingProxyType({})
_PERIODS = frozenset({"date", "day", "week", "month", "quarter", "year", "hour", "minute", "dt"})


@rule("W", "-", "W")
def column_name_case(lint: Lint) -> Iterator[Finding]:
    """A model gives a column a name that is not snake_case.

    Such a name needs quotes in every query, or loses its word breaks. It is reported in the first model that
    selects it. A name in capitals passes where the warehouse does not keep the difference.
    """
    folds_up = lint.project.target.warehouse.folds_up
    for node in lint.models:
        for column in _written(lint, node):
            name = (
                column.name.lower()
                if column.name.isupper() and (folds_up or not column.is_quoted)
                else column.name
            )
            if (name != name.lower() or not re.fullmatch(r"\w+", name)) and _is_first(lint, node, column):
                better = snake_case(name).strip("_")
                remedy = f"Name it '{better}'." if better else "Rename it."
                yield Finding(
                    Position(node.path, column.line), f"'{column.name}' is not snake_case. {remedy}", node
                )


@rule("o", "-", "o")
def column_name_inconsistent(
    lint: Lint, *, synonyms: Mapping[str, Sequence[str]] = _NONE
) -> Iterator[Finding]:
    """A column uses a synonym instead of the project's standard name.

    One thing should have one name in every model. `synonyms` lists, under each standard name, the names not
    to use. Only whole names match, so a role such as `sender_id` passes unless you list it.
    """
    standards = {
        str(other).lower(): standard
        for standard, others in synonyms.items()
        for other in (others if isinstance(others, list | tuple) else [others])
    }
    for node in lint.models if standards else ():
        for column in _written(lint, node):
            if (standard := standards.get(column.name.lower())) and _is_first(lint, node, column):
                message = f"This project calls '{column.name}' '{standard}'. Rename it."
                yield Finding(Position(node.path, column.line), message, node)


@rule("o", "o", "o")
def source_term_in_name(lint: Lint, *, terms: Mapping[str, str] = _NONE) -> Iterator[Finding]:
    """The name of a model or a column has a word of the source's jargon, or an abbreviation.

    Use the words that the business uses. `terms` gives, for each word to avoid, the one to write. Only whole
    words match, and sources keep their own names.
    """
    for node in lint.models if terms else ():
        names = [(each.name, each.line) for each in _written(lint, node) if _is_first(lint, node, each)]
        for name, line in [(node.name, 1), *names] if node.version == node.latest_version else names:
            for term, better in terms.items():
                if f"_{snake_case(str(term))}_" in f"_{snake_case(name)}_":
                    yield Finding(
                        Position(node.path, line), f"In '{name}', write '{better}' for '{term}'.", node
                    )


@rule("W", "-", "-")
def id_column_missing(lint: Lint, *, name: str = "id") -> Iterator[Finding]:
    """A model has no `id` column.

    With the same name for every key, anyone can join and count rows without looking it up. Utilities and
    metrics pass. A model is skipped if it selects `*` from a table whose columns are not known.
    """
    for node in lint.latest_models:
        sql = None if lint.layer(node) in (Layer.UTILITY, Layer.METRIC) else sql_of(lint, node)
        if (
            sql
            and sql.output_columns
            and all(each.name.lower() != name.lower() for each in sql.output_columns)
        ):
            message = f"'{node.name}' has no '{name}' column. Select its key as '{name}'."
            yield Finding(lint.places.of_file(node), message, node)


@rule("-", "-", "W")
def primary_key_name(
    lint: Lint, *, suffixes: Sequence[str] = ("_id", "_key", "_sk", "_uuid")
) -> Iterator[Finding]:
    """A model's primary key is not named `<entity>_id`.

    A key that says what it identifies keeps its name through every join. The key is the one column that has a
    `primary_key` constraint, or `unique` and `not_null` tests. Composite keys and dates pass.
    """
    endings = tuple(suffix.lower() for suffix in suffixes)
    for node in lint.latest_models:
        keys: list[str] = node.entry.get("primary_key") or []
        if len(keys) != 1 or lint.layer(node) is Layer.UTILITY:
            continue
        name = name_key(keys[0])
        is_period = name.endswith("_at") or not _PERIODS.isdisjoint(name.split("_"))
        if (
            re.fullmatch(r"\w+", name)
            and not name.endswith(endings)
            and not is_period
            and _is_sure(lint, node, keys[0])
        ):
            entry = lint.places.column(node, keys[0])
            message = f"The key of '{node.name}' is '{keys[0]}'. Name it '<entity>{''.join(suffixes[:1])}'."
            yield Finding(entry.position if entry else lint.places.of_entry(node), message, node)


def _written(lint: Lint, node: Node) -> list[Output]:
    """The columns that the model's own SQL names."""
    sql = sql_of(lint, node)
    return [each for each in sql.facts.outputs if each.name not in ("", "*")] if sql else []


def _is_first(lint: Lint, node: Node, column: Output) -> bool:
    """False if the name comes from one of the project's other models, where it is reported."""
    parents = (
        each for each in lint.parents(node) if each.resource_type == "model" and each.package == node.package
    )
    inherited = (each for parent in parents if (sql := sql_of(lint, parent)) for each in sql.outputs)
    return column.is_named_here or not any(each.name == column.name and not each.is_raw for each in inherited)


def _is_sure(lint: Lint, node: Node, key: str) -> bool:
    """dbt also guesses a key from `unique` alone, or from the one `not_null` column of a combination."""
    own = (node.entry.get("columns") or {}).get(key) or {}
    constraints = [*(own.get("constraints") or ()), *(node.entry.get("constraints") or ())]
    tests = {test.name for test in lint.tests_of(node) if test.column == key}
    return any(each["type"] == "primary_key" for each in constraints) or tests >= {"unique", "not_null"}
