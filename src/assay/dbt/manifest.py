"""The slim form of dbt's manifest."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from assay.core.errors import AssayError, Position

SCHEMA = "v12"
_CORE_TYPES = frozenset({"model", "seed", "snapshot", "source", "analysis", "function"})
_TEMPLATES = ("model", "snapshot", "analysis", "test")
_REST_SECTIONS = ("exposures", "metrics", "groups", "semantic_models", "saved_queries")
# Bodies are read from disk, and the other fields describe one run of dbt.
_DROPPED = frozenset(
    {"raw_code", "compiled_code", "checksum", "created_at", "root_path", "build_path", "compiled_path"}
    | {"generated_sql_file"}
)
_PATHS = ("path", "original_file_path", "patch_path")

# By section, then by unique id: the new entry, or None for one that is gone.
Changes = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Manifest:
    """Two lines of JSON: what every command needs, then the much larger rest.

    The changes are kept apart from what dbt wrote, so that an edit need not write megabytes.
    """

    content: bytes
    key: str
    core_changes: Changes = field(default_factory=dict)
    rest_changes: Changes = field(default_factory=dict)

    @cached_property
    def core(self) -> Mapping[str, Any]:
        """dbt_version, adapter_type, nodes (with the sources), disabled and macros."""
        return changed(_line(self.content, 0), self.core_changes)

    @cached_property
    def rest(self) -> Mapping[str, Mapping[str, Any]]:
        return changed(_line(self.content, 1), self.rest_changes)


@lru_cache(maxsize=2)
def _line(content: bytes, number: int) -> Any:
    """`--watch` applies each save to the same parse."""
    end = content.index(b"\n")
    return json.loads(content[end:] if number else content[:end])


def changed(sections: Mapping[str, Any], changes: Changes) -> dict[str, Any]:
    return dict(sections) | {
        name: {key: entry for key, entry in {**sections.get(name, {}), **edits}.items() if entry is not None}
        for name, edits in changes.items()
    }


def read_whole(content: bytes, path: str) -> Any:
    try:
        manifest = json.loads(content)
        schema = manifest["metadata"]["dbt_schema_version"]
    except (ValueError, KeyError, TypeError):
        raise AssayError("This is not a manifest. `dbt parse` writes one.", Position(path)) from None
    if not schema.endswith(f"manifest/{SCHEMA}.json"):
        raise AssayError(
            f"assay reads manifest {SCHEMA}, not {schema}. Use dbt 1.10 or later.", Position(path)
        )
    return manifest


def slim(content: bytes, path: str) -> bytes:
    manifest = read_whole(content, path)
    metadata = manifest["metadata"]
    every = {**manifest["nodes"], **manifest["sources"], **(manifest.get("functions") or {})}
    disabled = [entry for entries in (manifest.get("disabled") or {}).values() for entry in entries]
    templates = [entry for entry in (*every.values(), *disabled) if entry["resource_type"] in _TEMPLATES]
    code = [macro["macro_sql"] for macro in manifest["macros"].values()]
    if not any(
        "unrendered_config" in text for text in (*code, *(e.get("raw_code") or "" for e in every.values()))
    ):
        # Each version of dbt writes it differently, and assay itself reads only the place.
        for entry in filter(_is_core, templates):
            written = entry.get("unrendered_config") or {}
            entry["unrendered_config"] = {
                key: written[key] for key in ("database", "schema") if key in written
            }
    core = {
        "dbt_version": metadata["dbt_version"],
        "adapter_type": metadata.get("adapter_type"),
        "nodes": {key: _slim_entry(entry) for key, entry in every.items() if _is_core(entry)},
        "disabled": [_slim_entry(entry) for entry in disabled if _is_core(entry)],
        "macros": {
            key: [macro["package_name"], macro["name"], macro["original_file_path"], macro["macro_sql"]]
            for key, macro in manifest["macros"].items()
        },
    }
    rest = {section: manifest.get(section) or {} for section in _REST_SECTIONS}
    rest["nodes"] = {key: _slim_entry(entry) for key, entry in every.items() if not _is_core(entry)}
    return "\n".join(json.dumps(part, separators=(",", ":")) for part in (core, rest)).encode()


def distinct(sources: list[list[str]]) -> list[list[str]]:
    """dbt lists a source once if its static parser read the model, and once for each call if not."""
    return [list(each) for each in dict.fromkeys(map(tuple, sources))]


def _is_core(entry: Mapping[str, Any]) -> bool:
    kind = entry.get("resource_type")
    return kind in _CORE_TYPES or (kind == "test" and not entry.get("test_metadata"))


def _slim_entry(entry: Mapping[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in entry.items() if key not in _DROPPED}
    kept |= {key: kept[key].replace("\\", "/") for key in _PATHS if kept.get(key)}  # as written on Windows
    if entry["resource_type"] == "snapshot" and entry["original_file_path"].endswith((".yml", ".yaml")):
        kept["raw_code"] = entry.get("raw_code")  # dbt writes this query itself, so no file holds it
    if "sources" in kept:
        kept["sources"] = distinct(kept["sources"])
    if "depends_on" in kept:
        kept["depends_on"] = {key: kept["depends_on"].get(key) or [] for key in ("macros", "nodes")}
    return kept
