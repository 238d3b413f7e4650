"""The entries of models, seeds, snapshots and source tables that edited YAML files held, and hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from assay.core.errors import AssayError
from assay.files import yaml_tree
from assay.reparse.draft import Edit
from assay.reparse.properties.narrowing import narrowed
from assay.reparse.properties.values import expect, listed, same, without
from assay.reparse.store import NeedsDbt

_KINDS = {"models": "model", "seeds": "seed", "snapshots": "snapshot", "sources": "source"}
_NOT_PARSED = ("version", "anchors", "unit_tests")


@dataclass(frozen=True)
class Entry:
    package: str
    path: str
    section: str
    data: dict[str, Any]
    source: dict[str, Any] = field(default_factory=dict)  # of a table, less its tables

    @property
    def name(self) -> str:
        return expect(self.data.get("name"), str)

    @property
    def names(self) -> list[str]:
        """As ref() or source() takes them."""
        return [expect(self.source.get("name"), str), self.name] if self.section == "sources" else [self.name]

    @property
    def unique_id(self) -> str:
        return ".".join([_KINDS[self.section], self.package, *self.names])

    @property
    def call(self) -> str:
        return ("source('{}', '{}')" if self.source else "ref('{}')").format(*self.names)


def read_entries(
    package: str, edits: Iterable[Edit], is_touched: Callable[[str], bool]
) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """The old and the new ones, by unique id. Most that are the same are left out, unless `is_touched`."""
    sides: tuple[dict[str, Entry], dict[str, Entry]] = ({}, {})
    for edit in edits:
        documents = _documents(edit, is_touched)
        old, new = map(_all_but_entries, documents)
        if not same(old, new) or is_touched(repr(new)):
            raise NeedsDbt(f"{edit.path} has changed beyond its models, seeds, snapshots and sources")
        for side, document in zip(sides, documents, strict=True):
            for entry in _entries(package, edit.path, document):
                if side.setdefault(entry.unique_id, entry) is not entry:
                    raise NeedsDbt(f"'{entry.name}' is described twice")
    return sides


def _entries(package: str, path: str, document: dict[str, Any]) -> Iterator[Entry]:
    for section in _KINDS:
        for data in listed(document, section):
            if section != "sources":
                yield Entry(package, path, section, data)
            else:
                source = {"name": None, **without(data, "tables")}
                yield from (Entry(package, path, section, table, source) for table in listed(data, "tables"))


def _all_but_entries(document: dict[str, Any]) -> list[Any]:
    bare_sources = [source for source in listed(document, "sources") if not source.get("tables")]
    return [without(document, *_KINDS, *_NOT_PARSED), bare_sources]


def _documents(edit: Edit, is_touched: Callable[[str], bool]) -> list[dict[str, Any]]:
    # dbt strips the text, which takes the last line break from a block at its end.
    old, new = ((text or "").strip() for text in (edit.old, edit.new))
    with suppress(AssayError, NeedsDbt):
        return [_document(text, edit.path, is_whole=False) for text in narrowed(old, new, is_touched)]
    return [_document(text, edit.path, is_whole=True) for text in (old, new)]


def _document(text: str, path: str, *, is_whole: bool) -> dict[str, Any]:
    tree = yaml_tree.parse_yaml(text, path)  # for its limits
    if isinstance(tree, yaml_tree.Mapping) and tree.repeated and not is_whole:
        raise NeedsDbt("one section hides another, with all its entries")
    try:
        document = yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise NeedsDbt(f"{path} is not valid: {error}") from error
    return {} if document is None else expect(document, dict)
