"""How each layer is built."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from assay.lint.context import Lint
from assay.lint.facts.exposures import exposed
from assay.lint.folder_config import configured_models, on_target, wrong_config
from assay.lint.layers import Layer
from assay.lint.model_sql.models import sql_of
from assay.lint.rule import Finding, by_preset, rule
from assay.project.model import Node

_TABLES = ("table", "incremental", "materialized_view", "dynamic_table", "streaming_table")
_UNSTORED = ("view", "ephemeral")


def _built_as(node: Node) -> str:
    return {"view": "is a view", "table": "is a table"}.get(
        node.materialized or "", f"is {node.materialized}"
    )


def _not_built_as(
    lint: Lint,
    layers: Sequence[Layer],
    wanted: str,
    allowed: Sequence[str],
    is_exempt: Callable[[Node], bool] = lambda node: False,
) -> Iterator[Finding]:
    def is_wrong(node: Node) -> bool:
        return lint.layer(node) in layers and node.materialized not in allowed and not is_exempt(node)

    def suits(node: Node, inherits: bool) -> bool:
        return lint.layer(node) in layers and (not inherits or node.materialized == wanted or is_wrong(node))

    return wrong_config(
        lint, filter(is_wrong, configured_models(lint)), "materialized", wanted, _built_as, suits
    )


def _needs_table(lint: Lint, node: Node, stores_json: bool) -> bool:
    if node.entry.get("language") == "python":
        return True
    if not stores_json or node.materialized not in _TABLES:
        return False
    sql = sql_of(lint, node)
    return sql is None or sql.extracts_json


@rule("E", "E", "W", fix="unsafe")
def mart_not_table(lint: Lint, *, allow: Sequence[str] = _TABLES) -> Iterator[Finding]:
    """A mart is a view or ephemeral.

    Each query from a dashboard then runs the whole chain of models again. Write `+materialized: table` for
    the folder. Add any materialization of your own that stores rows to `allow`.
    """
    return _not_built_as(lint, [Layer.MART], "table", allow)


@rule("E", "-", "-", fix="unsafe")
def metric_not_table(lint: Lint, *, allow: Sequence[str] = _TABLES) -> Iterator[Finding]:
    """A model in `metrics` is not a table.

    Dashboards read these models most, so compute them once. Write `+materialized: table` for the folder.
    """
    return _not_built_as(lint, [Layer.METRIC], "table", allow)


@rule("W", "-", "W", fix="unsafe")
def staging_not_view(
    lint: Lint,
    *,
    allow: Sequence[str] = by_preset(ona=_UNSTORED, layered=("view",), dbt_labs=("view",)),
    allow_json_tables: bool = True,
) -> Iterator[Finding]:
    """A staging model is not a view.

    A view is always as fresh as its source and stores no second copy. Python models cannot be views, and a
    model that extracts JSON may be a table, so that the extraction runs once. In `ona`, an ephemeral one is
    left to `ephemeral-model`.
    """
    layers = [Layer.STAGING, Layer.BASE]
    return _not_built_as(
        lint, layers, "view", allow, lambda node: _needs_table(lint, node, allow_json_tables)
    )


@rule("W", "-", "o", fix="unsafe")
def intermediate_not_view(
    lint: Lint,
    *,
    allow: Sequence[str] = by_preset(ona=(*_UNSTORED, "incremental"), layered=_UNSTORED, dbt_labs=_UNSTORED),
    allow_json_tables: bool = True,
) -> Iterator[Finding]:
    """An intermediate model is stored as a table.

    Only other models read it, so a table costs space and build time. Python models cannot be views, and a
    model that extracts JSON may be a table, so that the extraction runs once. In `ona` a model may also be
    incremental, which that guide recommends for large joins and JSON.
    """
    layers = [Layer.INTERMEDIATE]
    return _not_built_as(
        lint, layers, "view", allow, lambda node: _needs_table(lint, node, allow_json_tables)
    )


@rule("W", "-", "-", fix="unsafe")
def ephemeral_model(lint: Lint) -> Iterator[Finding]:
    """A model is ephemeral.

    It cannot be queried, so a fault in it is hard to find. Make it a view. If it is ephemeral to keep
    personal data out of sight, suppress the finding and say so. Marts and metrics are left to the rules that
    ask for tables.
    """
    ephemeral = (
        node
        for node in configured_models(lint)
        if node.materialized == "ephemeral" and lint.layer(node) not in (Layer.MART, Layer.METRIC)
    )

    def suits(node: Node, inherits: bool) -> bool:
        return not inherits or node.materialized in _UNSTORED

    return wrong_config(lint, ephemeral, "materialized", "view", _built_as, suits, is_for_layer=False)


@rule("-", "-", "W")
def view_chain_too_long(lint: Lint, *, max_length: int = 5) -> Iterator[Finding]:
    """More than `max_length` views and ephemeral models read one another in a row.

    The warehouse plans and runs them all for each query on the last. Make one in the middle a table.
    """
    chains: dict[str, tuple[int, Node]] = {}  # the longest that ends at a model: its length and its start
    for end in lint.models:
        if not _is_unstored(end) or any(map(_is_unstored, lint.children(end))):
            continue
        waiting, started = [end], set()
        while waiting:
            node = waiting[-1]
            parents = [parent for parent in lint.parents(node) if _is_unstored(parent)]
            if node.unique_id not in started and node.unique_id not in chains:
                started.add(node.unique_id)
                waiting += [parent for parent in parents if parent.unique_id not in started]
            elif waiting.pop().unique_id not in chains:
                above = (chains[parent.unique_id] for parent in parents if parent.unique_id in chains)
                length, start = max(above, key=lambda chain: chain[0], default=(0, node))
                chains[node.unique_id] = (length + 1, start)
        length, start = chains[end.unique_id]
        if length > max_length:
            yield Finding(
                lint.places.of_file(end),
                f"'{end.name}' ends a chain of more than {max_length} views or ephemeral models, "
                f"from '{start.name}'. Make one in the middle a table.",
                end,
            )


def _is_unstored(node: Node) -> bool:
    return node.resource_type == "model" and node.materialized in _UNSTORED


@rule("-", "-", "W")
def exposure_parent_not_table(lint: Lint) -> Iterator[Finding]:
    """An exposure reads a source, a view or an ephemeral model.

    What people use should be quick to query, and tested before they see it. Point it at a table. If it must
    be live, suppress the finding and say so.
    """
    for name, parent, position in exposed(lint):
        if parent.resource_type == "source":
            yield Finding(position, f"'{name}' reads {parent.call}. Build a table from it, and read that.")
        elif _is_unstored(parent):
            built = _built_as(parent) + on_target(lint, lint.places.setting(parent, "materialized"))
            yield Finding(
                position, f"'{name}' reads '{parent.name}', which {built}. Make that model a table."
            )
