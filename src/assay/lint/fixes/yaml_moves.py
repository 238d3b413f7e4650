"""Fixes that put a YAML entry in another file."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

from assay.core.errors import Position
from assay.edit.changes import CannotEdit, Change, Create, Delete, Move
from assay.edit.selectors import SELECTORS_FILE
from assay.edit.spans import patch
from assay.edit.yaml.edits import YamlFile, dump
from assay.lint.context import Lint
from assay.lint.presets import file_stem, table_file_name
from assay.lint.rule import Check, Finding, Fix
from assay.project.model import Node
from assay.project.places import Entry, entries, name_of

_OTHER_RESOURCES = frozenset(
    {"models", "seeds", "snapshots", "analyses", "macros", "exposures", "groups", "functions"}
    | {"unit_tests", "data_tests", "tests", "metrics", "semantic_models", "saved_queries"}
)
_LONG_FILE = 500  # lines


@dataclass(frozen=True)
class _EntryMove(Fix):
    entry: Entry | None
    new_path: str


def sources_by_file(lint: Lint) -> dict[str, list[Node]]:
    by_file: dict[str, list[Node]] = {}
    for table in lint.every("source"):
        by_file.setdefault(table.path, []).append(table)
    return by_file


def root_of(lint: Lint, path: str) -> str:
    """The model path that holds a file, or else the first one."""
    roots = lint.project.packages[lint.project.name].folders["model"]
    return next((root for root in roots if path.startswith(f"{root}/")), roots[0] if roots else "models")


def folders_in_root(lint: Lint, path: str) -> tuple[str, ...]:
    return tuple(path.removeprefix(f"{root_of(lint, path)}/").split("/")[:-1])


def sections(lint: Lint, path: str) -> set[str]:
    return set(lint.places.document(path).as_mapping(path).keys) - {"version"}


def is_safe_move(lint: Lint, path: str, new_path: str, tables: Sequence[Node] = ()) -> bool:
    """True if no selector names either place, and the same folder config reaches the tests and tables."""
    old, new = folders_in_root(lint, path), folders_in_root(lint, new_path)
    selectors = lint.shared(_selectors)
    folders = set(old) ^ set(new)
    if posixpath.basename(path) in selectors or any(folder in selectors for folder in folders):
        return False
    config = lint.project.packages[lint.project.name].config
    ends: list[tuple[str, tuple[str, ...]]] = [("data_tests", ()), ("tests", ())]
    ends += [("sources", (table.source_name or "", table.name)) for table in tables]
    return all(
        list(_settings(config.get(section), (lint.project.name, *old, *end)))
        == list(_settings(config.get(section), (lint.project.name, *new, *end)))
        for section, end in ends
    )


def add_model_entry(lint: Lint, node: Node, path: str) -> Fix:
    lint.shared(_arrivals)[path].add(node.unique_id)
    return Fix(lambda: _add(lint, path, "models", dump([{"name": node.name}])), is_safe=True)


def move_model_entry(lint: Lint, node: Node, path: str, new_path: str) -> Fix:
    lint.shared(_arrivals)[new_path].add(node.unique_id)
    entry = lint.places.entry(node)
    return _EntryMove(
        lambda: _move_entry(lint, path, "models", entry, new_path),
        is_safe_move(lint, path, new_path),
        entry,
        new_path,
    )


def move_source_entry(lint: Lint, tables: Sequence[Node], new_path: str) -> Fix:
    path = tables[0].path
    lint.shared(_arrivals)[new_path].add(tables[0].unique_id)
    entry = lint.places.source_entry(tables[0])
    return _EntryMove(
        lambda: _move_entry(lint, path, "sources", entry, new_path),
        is_safe_move(lint, path, new_path, tables),
        entry,
        new_path,
    )


def asks_before_long_merges(check: Check) -> Check:
    """For a rule that moves entries. Merging files into a long one is a matter of taste, so it is unsafe."""

    @wraps(check)
    def checked(lint: Lint, **options: Any) -> Iterator[Finding]:
        findings = list(check(lint, **options))
        lines: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by new file, then by old file
        for move in (each.fix for each in findings):
            if isinstance(move, _EntryMove) and move.entry:
                item, home = move.entry.mapping, move.new_path
                lines[home][item.path] += lint.places.text(item.path).count("\n", item.start, item.end) + 1
                if lint.project.workspace.is_file(home):
                    lines[home][home] = lint.places.text(home).count("\n")
        long = {home for home, parts in lines.items() if len(parts) > 1 and parts.total() > _LONG_FILE}
        for finding in findings:
            if isinstance(finding.fix, _EntryMove) and finding.fix.new_path in long:
                yield replace(finding, fix=replace(finding.fix, is_safe=False))
            else:
                yield finding

    return checked


def split_by_table(lint: Lint, path: str) -> Fix:
    return Fix(lambda: list(_split(lint, path)), is_safe_move(lint, path, path))


def _add(lint: Lint, path: str, section: str, entry_text: str, newline: str = "\n") -> Sequence[Change]:
    if lint.project.workspace.exists(path):
        file = YamlFile(path, lint.places.text(path))
        return file.append_text(file.document, section, entry_text)
    lines = "".join(f"  {line}" if line != "\n" else line for line in entry_text.splitlines(keepends=True))
    return [Create(path, f"version: 2\n\n{section}:\n{lines}".replace("\n", newline))]


def _move_entry(lint: Lint, path: str, section: str, entry: Entry | None, new_path: str) -> list[Change]:
    if entry is None:
        raise CannotEdit("The entry cannot be found. Move it by hand.", Position(path))
    is_alone = sections(lint, path) == {section} and len(entry.siblings.items) == 1
    # New files with one path are merged in one round. A file that moves there would need a round of its own.
    if (
        is_alone
        and len(lint.shared(_arrivals)[new_path]) == 1
        and not lint.project.workspace.exists(new_path)
    ):
        return [Move(path, new_path)]
    file = YamlFile(path, lint.places.text(path))
    newline = "\r\n" if b"\r\n" in _bytes(lint, path) else "\n"
    text = file.entry_text(entry.mapping)
    removal = file.remove_item(entry.siblings, entry.mapping)
    if len(entry.siblings.items) == 1 and sections(lint, path) != {section}:
        with_key = file.remove_key(file.document, section, with_comments=True)
        if sum(file.text.count("#", edit.start, edit.end) for edit in with_key) == text.count("#"):
            removal = with_key  # no other comment goes with it
    return [*_add(lint, new_path, section, text, newline), *removal]


def _split(lint: Lint, path: str) -> Iterator[Change]:
    """Each new file is the old one less the other tables, so source-level keys and anchors are repeated."""
    file, content = YamlFile(path, lint.places.text(path)), _bytes(lint, path)
    sources = list(entries(file.document, "sources"))
    tables = [(source, table) for source in sources for table in entries(source.mapping, "tables")]
    if len({id(source) for source, _ in tables}) < len(sources):
        raise CannotEdit("A source here has no tables. Move it first.", Position(path))
    new_paths = [_table_path(path, table) for _, table in tables]
    if len(set(new_paths)) < len(new_paths):
        raise CannotEdit("Two tables here have one name. Give each source a folder first.", Position(path))
    others = sections(lint, path) & _OTHER_RESOURCES
    if len(tables) == 1 and not others:
        yield Move(path, new_paths[0])
        return
    without_others = [
        edit for key in others for edit in file.remove_key(file.document, key, with_comments=True)
    ]
    removals = {
        entry.mapping: file.remove_item(entry.siblings, entry.mapping)
        for entry in (*sources, *(table for _, table in tables))
        if len(entry.siblings.items) > 1
    }
    for (source, table), new_path in zip(tables, new_paths, strict=True):
        gone = (*source.siblings.items, *table.siblings.items)
        kept = (source.mapping, table.mapping)
        edits = [edit for item in gone if item not in kept for edit in removals[item.as_mapping("An entry")]]
        if new_path == path:
            yield from edits
        else:
            yield Create(new_path, patch(content, list(dict.fromkeys(edits + without_others))).decode())
    if path not in new_paths and others:
        yield from file.remove_key(file.document, "sources", with_comments=True)
    elif path not in new_paths:
        yield Delete(path)


def _table_path(path: str, table: Entry) -> str:
    name = name_of(table) or "{"
    if "{" in name:
        raise CannotEdit("This table's name is not plain text. Move it by hand.", table.position)
    if table_file_name(name) == table_file_name(file_stem(path)):
        return path
    return posixpath.join(posixpath.dirname(path), table_file_name(name))


def _bytes(lint: Lint, path: str) -> bytes:
    return lint.project.workspace.read_bytes(path)


def _arrivals(lint: Lint) -> defaultdict[str, set[str]]:
    """By file, the nodes whose entries a fix would put there."""
    return defaultdict(set)


def _selectors(lint: Lint) -> str:
    return lint.places.text(SELECTORS_FILE) if lint.project.workspace.is_file(SELECTORS_FILE) else ""


def _settings(level: Any, parts: Sequence[str]) -> Iterator[Mapping[str, Any]]:
    """What the project file sets on the way down to a node."""
    for part in parts:
        if not isinstance(level := level.get(part) if isinstance(level, dict) else None, dict):
            return
        if own := {key: value for key, value in level.items() if _is_setting(key, value)}:
            yield own


def _is_setting(key: object, value: object) -> bool:
    return str(key).startswith("+") or key in ("meta", "freshness") or not isinstance(value, dict)
