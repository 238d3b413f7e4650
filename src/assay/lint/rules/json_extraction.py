"""Where JSON is taken apart."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from functools import partial

from assay.edit.move import move_model
from assay.lint.context import Lint
from assay.lint.layers import STAGING_LAYERS, Layer, folders_of
from assay.lint.model_sql.models import sql_of
from assay.lint.rule import Finding, Fix, rule
from assay.project.model import Node


@rule("E", "-", "-")
def unnest_in_staging(lint: Lint) -> Iterator[Finding]:
    """A staging model expands an array into rows.

    Staging keeps one row for each row of its source. Extract the array as a column, and expand it in a model
    in `intermediate/unnested/`. A subquery that returns one value may expand an array.
    """
    for node in lint.models:
        if (
            lint.layer(node) in STAGING_LAYERS
            and (sql := sql_of(lint, node))
            and (found := sql.steps("expansion"))
        ):
            message = f"The staging model '{node.name}' expands an array. Do that in intermediate/unnested/."
            yield Finding(sql.at(found[0].line), message, node)


@rule("W", "-", "-", fix="unsafe")
def unnest_outside_unnested_folder(
    lint: Lint, *, folders: Sequence[str] = ("unnested", "unnesting")
) -> Iterator[Finding]:
    """A model outside `intermediate/unnested/` expands an array into rows.

    That changes what a row stands for, so keep such models together. Lists that are written out and series of
    dates pass. The fix moves an intermediate model to the first of `folders`.
    """
    home = folders[0] if folders else "unnested"
    for node in lint.models:
        layer = lint.layer(node)
        is_home = layer is Layer.INTERMEDIATE and any(
            each.lower() in (home, *folders) for each in folders_of(node)
        )
        if is_home or layer in (None, *STAGING_LAYERS) or not (sql := sql_of(lint, node)):
            continue
        if found := sql.steps("expansion"):
            remedy, fix = f"Do that in a model of its own in intermediate/{home}/.", None
            if layer is Layer.INTERMEDIATE:
                path = _path_in(node, home)
                remedy, fix = f"Move it to {path}.", Fix(partial(move_model, lint.project, node, path), False)
            yield Finding(sql.at(found[0].line), f"'{node.name}' expands an array. {remedy}", node, fix)


@rule("W", "-", "-")
def left_join_on_inline_json(lint: Lint) -> Iterator[Finding]:
    """The right side of a left join extracts JSON as the query runs.

    The planner knows nothing about extracted values, and may extract them again for each row on the left. Put
    the extraction in a model that is a table. A view or an ephemeral model costs the same as a CTE.
    """
    extractors: dict[str, Node | None] = {}
    for node in lint.models:
        if not (sql := sql_of(lint, node)):
            continue
        for join in sql.facts.left_joins:
            behind = (_extractor(lint, key, extractors) for key in join.parents if key != node.unique_id)
            if join.extracts_json:
                side = f"'{join.name}'" if join.name else "A subquery"
                message = f"{side} extracts JSON and is left-joined. Move it to a model that is a table."
                yield Finding(sql.at(join.line), message, node)
            elif view := next(filter(None, behind), None):
                message = (
                    f"This left join reads '{view.name}', which extracts JSON each time. Make that a table."
                )
                yield Finding(sql.at(join.line), message, node)


def _path_in(node: Node, folder: str) -> str:
    folders = folders_of(node)
    model_path = node.path.split("/")[: -len(folders) - 1]
    lower = [each.lower() for each in folders]
    above = folders[: lower.index("intermediate") + 1] if "intermediate" in lower else ("intermediate",)
    return posixpath.join(*model_path, *above, folder, posixpath.basename(node.path))


def _extractor(lint: Lint, key: str, known: dict[str, Node | None]) -> Node | None:
    """The model that extracts JSON whenever this node is read, as no table lies between them."""
    waiting = [key]
    while waiting:
        node = lint.project.nodes[waiting[-1]]
        sql = sql_of(lint, node) if node.materialized in ("view", "ephemeral") else None
        if sql is None or sql.extracts_json:
            known[waiting.pop()] = node if sql else None
        elif unknown := [parent for parent in node.parents if parent not in known]:
            known[node.unique_id] = None  # ends a cycle, which dbt's parse lets through
            waiting += unknown
        else:
            known[waiting.pop()] = next(filter(None, map(known.get, node.parents)), None)
    return known[key]
