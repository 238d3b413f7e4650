"""Which source a staging model belongs to."""

from __future__ import annotations

import re

from assay.core.english import snake_case, stem, words
from assay.lint.context import Lint
from assay.lint.layers import STAGING_LAYERS, Layer
from assay.project.model import Node


def tables_behind(lint: Lint, node: Node) -> list[Node]:
    """The source tables that it reads, itself or through base models and snapshots."""
    seen: dict[str, Node] = {}
    waiting = lint.parents(node)
    while waiting:
        parent = waiting.pop()
        is_passage = parent.resource_type == "snapshot" or lint.layer(parent) is Layer.BASE
        if is_passage and parent.unique_id not in seen:
            waiting += lint.parents(parent)
        seen[parent.unique_id] = parent
    return [each for each in seen.values() if each.resource_type == "source"]


def only_source(lint: Lint, node: Node) -> str | None:
    names = {table.source_name for table in tables_behind(lint, node)}
    return names.pop() if len(names) == 1 else None


def only_origin(lint: Lint, node: Node) -> str | None:
    """What a staging model is named and filed after: its source or, in a catch-all source, its system."""
    source = only_source(lint, node)
    if not source or len(systems := lint.shared(_systems).get(source, set())) < 2:
        return source
    tables = tables_behind(lint, node)
    by_table = [system for system in sorted(systems) if all(_is_from(table, system) for table in tables)]
    return _system_in_name(node) or max(by_table, key=len, default=source)


def _systems(lint: Lint) -> dict[str, set[str]]:
    """For each source, the names that a staging model has before `__`, and that its table's name has too.

    One such name may be chance. With two, the source is a catch-all for the tables of several systems.
    """
    systems: dict[str, set[str]] = {}
    for node in lint.every("model"):
        if lint.layer(node) in STAGING_LAYERS and (system := _system_in_name(node)):
            for table in tables_behind(lint, node):
                if table.source_name and _is_from(table, system):
                    systems.setdefault(table.source_name, set()).add(system)
    return systems


def _system_in_name(node: Node) -> str | None:
    found = re.match(r"(?:stg|base)_+(.+?)__", node.name.lower())
    return found[1] if found else None


def _is_from(table: Node, system: str) -> bool:
    """`raw__stripe__payments` and `stripe_payments` are from `stripe`."""
    return f"_{system}_" in f"_{snake_case(table.name)}"


def has_one_source(lint: Lint) -> bool:
    return len({table.source_name for table in lint.every("source")}) <= 1


def stands_for(name: str, source: str) -> bool:
    """`onadata` stands for `ona_data`, and `stripe` for `raw_stripe`, but `raw` for neither."""
    own, its = ({stem(word) for word in words(each)} - _FILLER for each in (name, source))
    return stem(name) == stem(source) or (bool(own and its) and (own <= its or its <= own))


_FILLER = frozenset(stem(word) for word in ("raw", "src", "source", "external", "staging", "base", "data"))
