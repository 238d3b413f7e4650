"""Tells whether a change is of a kind for which dbt's partial parsing can be trusted.

dbt does not track all that depends on a macro or a docs block, and it makes mistakes with
versioned and disabled nodes, overridden sources and the semantic layer. So only known kinds are allowed.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from assay.core.errors import AssayError
from assay.dbt.layout import PROJECT_FILE
from assay.dbt.parse_input import ParseInput
from assay.dbt.partial.callers import callers
from assay.dbt.partial.state import State, Untrusted, is_yaml
from assay.files.yaml_tree import parse_yaml
from assay.workspace.cache import digest

_NODE_FILES = {("model", ".sql"), ("model", ".py"), ("test", ".sql"), ("analysis", ".sql"), ("seed", ".csv")}
_NODE_TYPES = frozenset({"model", "test", "analysis", "seed"})
_SECTIONS = ("models", "seeds", "sources", "exposures")
_IGNORED_SECTIONS = ("version", "anchors", "unit_tests")
_UNTRUSTED_KEYS = frozenset({"versions", "overrides", "semantic_model", "metrics"})
# Any other kind of node takes its config from `models:`.
_WITH_OWN_SECTION = frozenset({"test", "seed", "snapshot"})


@dataclass(frozen=True)
class Change:
    paths: frozenset[str]  # added, edited or deleted
    nodes: frozenset[str]  # the ids of those that existed, and that dbt must parse again
    described: Mapping[str, str]  # for each model and seed in the changed YAML files, its file
    msgpack: bytes  # the state to start dbt with


def trusted_change(before: State, files: Mapping[str, str], inputs: ParseInput) -> Change:
    paths = {path for path in before.files.keys() | files.keys() if before.files.get(path) != files.get(path)}
    node_files = {before.file_of(each) for each in before.entries.values() if _is_plain(each)}
    names: set[str] = set()
    described: dict[str, str] = {}
    macro_files = {before.file_of(macro) for macro in before.manifest["macros"].values()}
    macro_paths: set[str] = set()
    for path in paths - {PROJECT_FILE}:
        role, name = inputs.roles.get(path), PurePosixPath(path)
        if path in inputs.package_paths or role == "project":
            raise Untrusted
        if is_yaml(path):
            old, new = (_document(each.get(path, ""), path) for each in (before.files, files))
            names.update(_edited_names(old, new))
            described |= {name: path for section in ("models", "seeds") for name in _by_name(new, section)}
        elif path in macro_files or (role, name.suffix) == ("macro", ".sql"):
            macro_paths.add(path)
        elif path in node_files if path in before.files else (role, name.suffix) in _NODE_FILES:
            names.add(name.stem)
        else:
            raise Untrusted
    nodes = {key for key, each in before.entries.items() if each["name"] in names and _is_file_node(each)}
    if macro_paths:
        nodes |= callers(before, macro_paths, inputs)
    msgpack = before.msgpack
    if PROJECT_FILE in paths:
        nodes.update(_reconfigured(before, before.files[PROJECT_FILE], files[PROJECT_FILE]))
        # dbt would parse everything for any edit to this file. It is told of the models instead.
        msgpack = msgpack.replace(_checksum(before.files[PROJECT_FILE]), _checksum(files[PROJECT_FILE]))
    if any(each.get("source_name", each["name"]) in names for each in before.disabled):
        raise Untrusted
    if any(before.file_of(test) in paths for test in before.dangling.values()):
        raise Untrusted
    if not all(_is_plain(entry := before.entries[key]) and _is_file_node(entry) for key in nodes):
        raise Untrusted
    checksums = {before.entries[key]["checksum"]["checksum"].encode() for key in nodes}
    return Change(frozenset(paths), frozenset(nodes), described, _as_edited(msgpack, checksums))


def _is_file_node(entry: Mapping[str, Any]) -> bool:
    return "checksum" in entry and not entry.get("test_metadata")


def _is_plain(entry: Mapping[str, Any]) -> bool:
    return entry["resource_type"] in _NODE_TYPES and entry.get("version") is None


def _document(text: str, path: str) -> Mapping[str, Any]:
    try:
        document = parse_yaml(text, path).value() or {}
    except AssayError:
        raise Untrusted from None
    if not isinstance(document, dict):
        raise Untrusted
    return document


def _edited_names(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    _check_same(old, new, but=(*_SECTIONS, *_IGNORED_SECTIONS))
    for section in _SECTIONS:
        were, are = _by_name(old, section), _by_name(new, section)
        for name in were.keys() | are.keys():
            was, now = were.get(name, {}), are.get(name, {})
            # dbt compares with ==, for which 1 is true and the order of keys is nothing.
            if repr(was) != repr(now):
                if was == now or _UNTRUSTED_KEYS & {*was, *now}:
                    raise Untrusted
                yield name


def _by_name(document: Mapping[str, Any], section: str) -> dict[str, Any]:
    """dbt matches old and new entries by their names as written, and sees only one of two that are alike."""
    listed = document.get(section, [])
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        raise Untrusted
    named = {
        name: entry for entry in listed if isinstance(name := entry.get("name"), str) and "{" not in name
    }
    if len(named) < len(listed):
        raise Untrusted
    return named


def _check_same(old: Mapping[str, Any], new: Mapping[str, Any], but: Sequence[str]) -> None:
    if any(repr(old.get(key)) != repr(new.get(key)) for key in {*old, *new} if key not in but):
        raise Untrusted


def _reconfigured(before: State, old_text: str, new_text: str) -> Iterator[str]:
    old, new = _document(old_text, PROJECT_FILE), _document(new_text, PROJECT_FILE)
    _check_same(old, new, but=("models",))
    every = (*before.manifest["nodes"].values(), *before.disabled)
    nodes = [node for node in every if node["resource_type"] not in _WITH_OWN_SECTION]
    nodes += (before.manifest.get("functions") or {}).values()
    levels = {part for node in nodes for part in node.get("fqn", ())}
    for node in nodes:
        was, now = (_configs(each.get("models"), node.get("fqn", ()), levels) for each in (old, new))
        if was != now:
            if before.entries.get(node["unique_id"]) is not node:
                raise Untrusted
            yield node["unique_id"]


def _configs(level: Any, fqn: Sequence[str], levels: set[str]) -> list[str]:
    """What each folder on the way to a node sets. A key that names no folder is taken for a config."""
    if not isinstance(level, dict):
        return [] if level is None else [repr(level)]
    own = [repr((len(fqn), *item)) for item in level.items() if not _is_level(*item, levels)]
    return own + (_configs(level.get(fqn[0]), fqn[1:], levels) if fqn else [])


def _is_level(key: str, value: object, levels: set[str]) -> bool:
    return key in levels and isinstance(value, dict)


def _checksum(text: str) -> bytes:
    """If dbt works it out in another way, it sees an edit and parses everything."""
    return digest(text.replace("\r\n", "\n").encode("utf-8", "surrogateescape")).encode()


def _as_edited(msgpack: bytes, checksums: set[bytes]) -> bytes:
    """Spoils these checksums, so that dbt takes their files for edited."""
    label = b"\xa8checksum\xd9\x40"  # a key, and the start of a text of 64 bytes
    first, *rest = msgpack.split(label)
    return label.join([first, *(b"0" * 64 + part[64:] if part[:64] in checksums else part for part in rest)])
