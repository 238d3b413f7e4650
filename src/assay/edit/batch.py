"""Gathers the changes of many fixes, so that one parse can check them all."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from assay.core.errors import AssayError, Position
from assay.edit.changes import CannotEdit, Change, Create, Delete, Move, Replace
from assay.edit.spans import combine, patch
from assay.edit.yaml.edits import YamlFile, entry_name
from assay.files import yaml_tree


class Batch:
    def __init__(self) -> None:
        self._by_path: dict[str, list[Change]] = {}

    def add(self, changes: Sequence[Change]) -> bool:
        """False, with nothing added, if they clash with what is there."""
        grown: dict[str, list[Change]] = {}
        for change in changes:
            for path in paths_of(change):
                grown.setdefault(path, list(self._by_path.get(path, ()))).append(change)
        try:
            for path in grown.keys() & self._by_path.keys():
                if not set(grown[path]) <= set(self._by_path[path]):
                    _check(path, list(dict.fromkeys(grown[path])))
        except AssayError:
            return False
        self._by_path.update(grown)
        return True

    def changes(self) -> list[Change]:
        merged: list[Change] = []
        for listed in self._by_path.values():
            creations = list(dict.fromkeys(change for change in listed if isinstance(change, Create)))
            merged += [change for change in listed if not isinstance(change, Create)]
            if creations:
                first, *others = creations
                edits = [edit for other in others for edit in _additions(first, other)]
                merged.append(
                    Create(first.path, patch(first.text.encode(), edits).decode(), first.is_executable)
                )
        return merged


def paths_of(change: Change) -> tuple[str, ...]:
    return (change.path, change.new_path) if isinstance(change, Move) else (change.path,)


def _check(path: str, changes: list[Change]) -> None:
    edits = [change for change in changes if isinstance(change, Replace)]
    creations = [change for change in changes if isinstance(change, Create)]
    others = [change for change in changes if isinstance(change, (Move, Delete))]
    if len(creations) == len(changes) and path.endswith((".yml", ".yaml")):
        names = [name for each in creations for name in _names(each)]
        if len(set(names)) == len(names) and _additions(creations[0], creations[-1]):
            return
    elif not creations and len(others) <= 1 and all(isinstance(o, Move) and o.path == path for o in others):
        combine(edits)
        return
    raise CannotEdit("Two changes are for the same file.", Position(path))


def _names(creation: Create) -> list[tuple[str, str]]:
    return [
        (key, entry_name(entry) or str(entry))
        for key, listed in _sections(creation.path, creation.text).items()
        if isinstance(listed, list)
        for entry in listed
    ]


@lru_cache(maxsize=4096)
def _sections(path: str, text: str) -> dict[str, Any]:
    return yaml_tree.parse_yaml(text, path).as_mapping("The file").value()


def _additions(first: Create, other: Create) -> list[Replace]:
    """What puts the other's entries into the first's lists."""
    base, more = YamlFile(first.path, first.text), YamlFile(other.path, other.text)
    edits, moved = [], ""
    for key, item in more.document.as_mapping("The file").entries.items():
        if isinstance(item, yaml_tree.Sequence):
            for text in map(more.entry_text, item.items):
                edits += base.append_text(base.document, key, text)
                moved += text
        elif _sections(first.path, first.text).get(key) != item.value():
            raise CannotEdit(f"Two changes give '{key}' different values.", item.position)
    comments = re.findall("#.*", other.text)
    if any(comment not in moved and comment not in first.text for comment in comments):
        raise CannotEdit("A comment would be lost.", Position(other.path))
    return edits
