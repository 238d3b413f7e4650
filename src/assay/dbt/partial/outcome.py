"""Checks a partial parse for the mistakes that dbt makes even with an everyday change."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from assay.dbt.partial.change import Change
from assay.dbt.partial.state import Entry, State, is_yaml

# dbt checks or copies these when it parses a node that refers to this one, and not again.
_SEEN_BY_CHILDREN = ("access", "group", "latest_version")
_OF_ONE_RUN = frozenset({"created_at", "root_path", "checksum"})


def with_dangling_tests(before: State, after: State) -> State:
    """A partial parse moves them among the disabled nodes, where a fresh parse does not have them."""
    manifest = after.manifest
    if not (moved := before.dangling.keys() & manifest["disabled"].keys()):
        return after
    disabled = {key: entries for key, entries in manifest["disabled"].items() if key not in moved}
    nodes = {**{key: before.dangling[key] for key in sorted(moved)}, **manifest["nodes"]}
    return replace(
        after, manifest_json=json.dumps({**manifest, "nodes": nodes, "disabled": disabled}).encode()
    )


def is_parsed_afresh(before: State, after: State) -> bool:
    """dbt itself may choose to."""
    times = [{macro["created_at"] for macro in each.manifest["macros"].values()} for each in (before, after)]
    return times[0].isdisjoint(times[1])


def is_sound(before: State, after: State, change: Change) -> bool:
    return (
        _lasting(before.disabled) == _lasting(after.disabled)
        and _unedited_macros(before, change) == _unedited_macros(after, change)
        and all(_follows(before, after, change, key) for key in before.entries.keys() | after.entries.keys())
        and all(_has_its_yaml(after, change, entry) for entry in after.entries.values())
        and _links_hold(before, after)
    )


def _unedited_macros(state: State, change: Change) -> set[str]:
    return {
        key for key, macro in state.manifest["macros"].items() if state.file_of(macro) not in change.paths
    }


def _lasting(entries: Iterable[Entry]) -> list[str]:
    return sorted(repr([item for item in each.items() if item[0] not in _OF_ONE_RUN]) for each in entries)


def _follows(before: State, after: State, change: Change, key: str) -> bool:
    """What the change touches was parsed again, and nothing else differs."""
    old, new = before.entries.get(key), after.entries.get(key)
    if old is None or new is None:
        only = old or after.entries[key]
        return after.file_of(only) in change.paths
    if key in change.nodes:
        is_yaml_edited = before.yaml_of(old) in change.paths or after.yaml_of(new) in change.paths
        keeps_yaml = is_yaml_edited or old.get("patch_path") == new.get("patch_path")
        is_same_to_children = all(old.get(field) == new.get(field) for field in _SEEN_BY_CHILDREN)
        return old["created_at"] != new["created_at"] and keeps_yaml and is_same_to_children
    if old.get("attached_node") in change.nodes:
        return bool(old["created_at"] != new["created_at"])
    return old == new or after.file_of(new) in change.paths or _lasting([old]) == _lasting([new])


def _has_its_yaml(after: State, change: Change, entry: Entry) -> bool:
    if entry["resource_type"] not in ("model", "seed"):
        return True
    found = after.yaml_of(entry)
    return change.described.get(entry["name"]) == (found if found in change.paths else None)


def _links_hold(before: State, after: State) -> bool:
    """dbt does not look again at a node or a YAML entry that names one which has come, gone or moved."""
    added = [entry for key, entry in after.entries.items() if key not in before.entries]
    removed = [entry for key, entry in before.entries.items() if key not in after.entries]
    names = {entry["name"] for entry in (*added, *removed)}
    for key, entry in after.entries.items():
        was_kept = key in before.entries and before.entries[key]["created_at"] == entry["created_at"]
        if was_kept and not names.isdisjoint(_named(entry)):
            return False
        parents = (entry.get("depends_on") or {}).get("nodes") or ()
        if any(parent not in after.entries for parent in parents):
            return False
        if was_kept and entry["resource_type"] == "semantic_model":
            relations = (
                [state.entries[p].get("relation_name") for p in parents] for state in (before, after)
            )
            if next(relations) != next(relations):
                return False
    bare = [re.escape(each["name"]) for each in added if "patch_path" in each and not each["patch_path"]]
    waiting = re.compile(rf"""name["']?\s*:\s*["']?(?:{"|".join(bare)})\b""")
    unedited = (
        text for path, text in after.files.items() if is_yaml(path) and before.files.get(path) == text
    )
    return not (bare and any(map(waiting.search, unedited)))


def _named(entry: Entry) -> Iterator[str]:
    yield from (ref["name"] for ref in entry.get("refs") or ())
    yield from (source[-1] for source in entry.get("sources") or ())
