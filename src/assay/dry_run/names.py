"""Says that a node lacks a column, and finds the line that names it."""

from __future__ import annotations

import re
from collections.abc import Container

from assay.core.errors import Position
from assay.core.suggest import nearest
from assay.files import yaml_tree
from assay.project.model import Node
from assay.project.places import Entry, Places, entries, is_version
from assay.sql.tables import KnownColumn, Schema

PLAIN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def column_of(schema: Schema, name: str) -> KnownColumn | None:
    """In any letter case."""
    return next((column for column in schema.columns if column.name.lower() == name.lower()), None)


def surely_lacks(schema: Schema, name: str) -> bool:
    return not column_of(schema, name) and (not schema.is_open or name.lower() in schema.lacks)


def no_such_column(subject: str, name: str, node: Node, schema: Schema, taken: Container[str] = ()) -> str:
    """`subject` starts the sentence, as in "The test reads". No `taken` name is suggested."""
    if other := column_of(schema, name):
        return f"{subject} '{name}', but {node.title} spells it '{other.name}'. Use that spelling, in quotes."
    names = [column.name for column in schema.columns if column.name.lower() not in taken]
    return f"{subject} '{name}', which {node.title} does not have.{suggestion(name, names)}"


def suggestion(name: str, choices: list[str]) -> str:
    """A renamed column is often further from its old name than a typo is, as when it gains a word."""
    longer = [each for each in choices if f"_{name.lower()}_" in f"_{each.lower()}_"]
    match = nearest(name, choices, 0.8) or nearest(name, longer, 0) or nearest(name, choices, 0.5)
    return f" Did you mean '{match}'?" if match else ""


def word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)


def in_text(places: Places, name: str, path: str, start: int, end: int) -> Position | None:
    found = word(name).search(places.text(path), start, end)
    return places.at(path, found.start()) if found else None


def in_yaml(places: Places, name: str, item: yaml_tree.Item | None) -> Position | None:
    """Among the values, since a key such as `name` or `field` may be spelt as a column is."""
    if isinstance(item, yaml_tree.Scalar):
        return in_text(places, name, item.path, item.start, item.end)
    inner = item.items if isinstance(item, yaml_tree.Sequence) else []
    if isinstance(item, yaml_tree.Mapping):
        inner = [each for key, each in item.entries.items() if key != "description"]
    return next(filter(None, (in_yaml(places, name, each) for each in inner)), None)


def describing(places: Places, node: Node) -> list[Entry]:
    """The YAML entry of the node's version, then that of the node."""
    entry = places.entry(node)
    if entry is None:
        return []
    versions = entries(entry.mapping, "versions")
    return [*(each for each in versions if is_version(each, node)), entry]


def column_entry(places: Places, node: Node, name: str) -> Entry | None:
    found = (places.named(entry.mapping, "columns", name) for entry in describing(places, node))
    return next(filter(None, found), None)
