"""Incremental models."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from assay.core.errors import Position
from assay.core.names import name_key
from assay.lint.context import Lint
from assay.lint.folder_config import on_target
from assay.lint.model_sql.models import incremental_sql_of
from assay.lint.rule import Finding, rule
from assay.project.config_calls import COMPUTED
from assay.project.model import Node
from assay.templating.tokens import jinja_tags

_KEYLESS = ("append", "insert_overwrite", "microbatch", "replace_where")
_IS_INCREMENTAL = re.compile(r"\bis_incremental\s*\(")
# Later runs read another table, which may hold only new rows.
_OTHER_INPUT = re.compile(r"(?i)\bis_incremental\s*\(\s*\)\s*-?%}\s*from\b")


def _incremental(lint: Lint) -> Iterator[Node]:
    return (node for node in lint.models if node.materialized == "incremental")


def _own_position(lint: Lint, node: Node) -> Position:
    """A folder's default is not at fault for what one model lacks."""
    setting = lint.places.setting(node, "materialized")
    return lint.places.of_file(node) if setting.origin == "project" else setting.position


def _branch_position(lint: Lint, node: Node) -> Position | None:
    text = lint.places.text(node.path)
    for tag in jinja_tags(text, up_to="is_incremental"):
        before = text[text.rfind("\n", 0, tag.start) + 1 : tag.start]
        is_comment = "--" in before or text.rfind("/*", 0, tag.start) > text.rfind("*/", 0, tag.start)
        if not is_comment and (call := _IS_INCREMENTAL.search(tag.text)):
            return lint.places.at(node.path, tag.start + call.start())
    return None


@rule("E", "W", "-")
def incremental_missing_unique_key(
    lint: Lint, *, keyless_strategies: Sequence[str] = _KEYLESS
) -> Iterator[Finding]:
    """An incremental model has no `unique_key`.

    A row that is loaded again is then stored twice. Name the key, or write `incremental_strategy='append'`
    to show that rows are only ever added.
    """
    for node in _incremental(lint):
        if (
            not node.config.get("unique_key")
            and node.config.get("incremental_strategy") not in keyless_strategies
        ):
            target = on_target(lint, lint.places.setting(node, "materialized"))
            yield Finding(
                _own_position(lint, node),
                f"'{node.name}' is incremental{target} with no key. "
                "Add `unique_key`, or `incremental_strategy='append'` if no row comes twice.",
                node,
            )


@rule("E", "W", "-")
def incremental_missing_cursor(lint: Lint) -> Iterator[Finding]:
    """An incremental model reads all of its input on every run.

    Add a filter under `{% if is_incremental() %}` that keeps only the new rows. The filter may come from a
    macro or a `{% set %}` block. `microbatch` and `incremental_predicates` count as filters.
    """
    for node in _incremental(lint):
        if node.config.get("incremental_strategy") == "microbatch" or node.config.get(
            "incremental_predicates"
        ):
            continue
        sql = incremental_sql_of(lint, node)
        if sql and not sql.limits_rows and not _OTHER_INPUT.search(lint.places.text(node.path)):
            yield Finding(
                _branch_position(lint, node) or _own_position(lint, node),
                f"'{node.name}' reads every row on each run. "
                "Add a filter for new rows under {% if is_incremental() %}.",
                node,
            )


@rule("o", "-", "-")
def incremental_cursor_not_timestamp(lint: Lint) -> Iterator[Finding]:
    """An incremental model finds new rows by a column that is no date or time.

    A growing id misses the rows that changed. Use the time of loading, such as Airbyte's
    `_airbyte_extracted_at`. Types come from `data_type` in the YAML of the model or its parents; a column
    with none is not checked.
    """
    for node in _incremental(lint):
        sql = incremental_sql_of(lint, node)
        stated = {
            name_key(name): column["data_type"]
            for owner in (*lint.parents(node), node)
            for name, column in (owner.entry.get("columns") or {}).items()
            if column.get("data_type")
        }
        cursors = sql.cursor_columns if sql else ()
        types = [stated.get(name_key(column.name)) for column in cursors]
        if types and all(kind and not re.search("(?i)date|time", kind) for kind in types):
            yield Finding(
                cursors[0].position,
                f"New rows are found by '{cursors[0].name}', which is {types[0]}. "
                "Filter on a date or a timestamp.",
                node,
            )


@rule("W", "W", "-", default="W")
def incremental_config_missing(lint: Lint) -> Iterator[Finding]:
    """A model calls `is_incremental()` but is not incremental.

    The call is always false, so the model is rebuilt in full each time. Set `materialized='incremental'`, or
    remove the branch. A materialization that Jinja computes is not checked.
    """
    for node in lint.models:
        position = (
            _branch_position(lint, node) if node.materialized in ("view", "table", "ephemeral") else None
        )
        if position and lint.places.setting(node, "materialized").value is not COMPUTED:
            yield Finding(
                position,
                f"is_incremental() is always false, as the model is materialized as '{node.materialized}'. "
                "Set `materialized='incremental'`, or remove the branch.",
                node,
            )
