"""The shape of the graph of models."""

from __future__ import annotations

from collections.abc import Iterator

from assay.lint.context import Lint
from assay.lint.layers import Layer
from assay.lint.model_sql.models import sql_of
from assay.lint.rule import Finding, rule
from assay.project.model import Node


@rule("-", "-", "W", unless=("hard-coded-relation",))
def model_has_no_parents(lint: Lint) -> Iterator[Finding]:
    """A model reads data, but depends on nothing.

    The lineage cannot show where its rows come from. Declare what it reads as a source. Utilities pass, as
    does SQL that makes its own rows, such as a date spine or a list of constants.
    """
    for node in lint.models:
        if node.entry["depends_on"]["nodes"] or lint.layer(node) is Layer.UTILITY:
            continue
        if node.entry.get("language") == "python" or ((sql := sql_of(lint, node)) and sql.facts.tables):
            message = f"'{node.name}' depends on nothing. Read its data through source() or ref()."
            yield Finding(lint.places.of_file(node), message, node)


@rule("-", "-", "o")
def model_fanout(lint: Lint, *, threshold: int = 3) -> Iterator[Finding]:
    """Many final models read one model.

    They may repeat logic that belongs in their parent, or be reports that belong in a BI tool. The rule needs
    `threshold` models that nothing else reads. Utilities and `dim_` models are for sharing, and pass.
    """
    for node in lint.models:
        if lint.layer(node) is Layer.UTILITY or node.name.lower().startswith("dim_"):
            continue
        if (
            len({child.name for child in _built_from(lint, node) if not _built_from(lint, child)})
            >= threshold
        ):
            message = f"{threshold} or more final models read '{node.name}'. Move what they share into it."
            yield Finding(lint.places.of_file(node), message, node)


@rule("-", "-", "o")
def upstream_rejoined(lint: Lint) -> Iterator[Finding]:
    """A model reads a parent both directly and through a model that nothing else uses.

    The model in between gains nothing by being separate: make it a CTE. One that aggregates passes, as it is
    usual to join totals back.
    """
    for node in lint.models:
        parents = set(node.parents)
        for between in lint.parents(node):
            if (
                between.resource_type != "model"
                or len(between.parents) != 1
                or between.parents[0] not in parents
            ):
                continue
            if (
                _built_from(lint, between) == [node]
                and (sql := sql_of(lint, between))
                and not sql.steps("aggregate")
            ):
                upstream = lint.parents(between)[0]
                message = f"'{between.name}' only leads from '{upstream.name}', which is read here too."
                yield Finding(lint.places.of_call(node, between), f"{message} Make it a CTE here.", node)


@rule("-", "-", "W")
def too_many_parents(lint: Lint, *, threshold: int = 7) -> Iterator[Finding]:
    """A model reads too many other models.

    A query that joins `threshold` or more inputs is hard to follow. Move some of the joins into intermediate
    models. A union with few joins passes, however many inputs it has.
    """
    for node in lint.models:
        if len(node.parents) < threshold:
            continue
        sql = sql_of(lint, node)
        if sql is None and node.entry.get("language") != "python":
            continue  # it may be a union
        if not (sql and sql.steps("union") and len(sql.steps("join")) < threshold - 1):
            message = (
                f"'{node.name}' has {threshold} or more parents. Move some joins into intermediate models."
            )
            yield Finding(lint.places.of_file(node), message, node)


def _built_from(lint: Lint, node: Node) -> list[Node]:
    return [child for child in lint.children(node) if child.resource_type in ("model", "snapshot")]
