"""What models are called in the warehouse."""

from __future__ import annotations

from collections.abc import Iterator

from assay.core.errors import Position
from assay.lint.context import Lint
from assay.lint.rule import Finding, rule
from assay.project.model import REFABLE, Node


@rule("W", "-", "-")
def model_name_too_long(lint: Lint, *, max_length: int = 50) -> Iterator[Finding]:
    """The name of a model's table or view is too long.

    Postgres cuts names at 63 bytes, and dbt adds a suffix while it builds. `max_length` is in bytes, and an
    alias is measured in place of the model's name.
    """
    for node in lint.models:
        if node.materialized != "ephemeral" and len(node.identifier.encode()) > max_length:
            message = f"'{node.identifier}' is longer than {max_length} bytes. Shorten it."
            yield Finding(_where_named(lint, node), message, node)


@rule("W", "-", "-")
def alias_differs_from_name(lint: Lint) -> Iterator[Finding]:
    """A model has an alias that is not its name.

    People who find a table in the warehouse look for a file of that name. Remove the alias, or rename the
    model. A version's suffix and names made by `generate_alias_name` pass. Where an alias keeps an old name
    alive after a rename, suppress the finding and give that as the reason.
    """
    for node in lint.latest_models:
        alias, name = node.config.get("alias"), node.name.lower()
        own_names = (name, f"{name}_v{node.version}".replace(".", "_").lower())
        if alias and alias.lower() not in own_names and node.materialized != "ephemeral":
            message = f"'{node.name}' is built as '{alias}'. Remove the alias, or rename the model."
            yield Finding(_where_named(lint, node), message, node)


@rule("E", "-", "-", default="W")
def duplicate_relation(lint: Lint) -> Iterator[Finding]:
    """Two models build objects whose names differ only in case.

    dbt refuses exact duplicates, but not these. Most warehouses take them for one object, so that one model
    overwrites the other; on the rest dbt can stop at an ambiguous match. Give one another alias or schema.
    """
    builders: dict[tuple[str, ...], list[Node]] = {}
    for node in lint.project.nodes.values():
        if node.resource_type in REFABLE and node.materialized != "ephemeral":
            builders.setdefault(_relation(node), []).append(node)
    for node in lint.models:
        other = min(builders.get(_relation(node), [node]), key=lambda each: _claim(lint, each))
        if other is not node and node.materialized != "ephemeral":
            message = (
                f"'{node.name}' builds '{node.identifier}', and '{other.name}' builds "
                f"'{other.identifier}' in the same schema. Give one of them another name."
            )
            yield Finding(_where_named(lint, node), message, node)


def _relation(node: Node) -> tuple[str, ...]:
    return tuple((part or "").lower() for part in (node.database, node.schema, node.identifier))


def _claim(lint: Lint, node: Node) -> tuple[bool, bool, str]:
    """The lowest keeps the name: what cannot be reported, then what has no alias."""
    is_linted = node.resource_type == "model" and node.package == lint.project.name and lint.is_asked(node)
    return is_linted, bool(node.config.get("alias")), node.unique_id


def _where_named(lint: Lint, node: Node) -> Position:
    has_alias = node.config.get("alias")
    return lint.places.setting(node, "alias").position if has_alias else lint.places.of_file(node)
