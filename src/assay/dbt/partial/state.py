"""What is kept of dbt's last parse: one sealed file, so that runs need no lock and may be killed."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from assay.workspace.cache import digest, read_cached, write_cached

Entry = Mapping[str, Any]

_SECTIONS = ("nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "functions")
_SHORTEST_SECRET = 4


class Untrusted(Exception):
    """The project must be parsed afresh."""


@dataclass(frozen=True)
class State:
    files: Mapping[str, str]  # the text of each YAML file, and the digest of any other
    manifest_json: bytes
    msgpack: bytes  # dbt's partial_parse.msgpack

    @cached_property
    def manifest(self) -> Mapping[str, Any]:
        manifest: Mapping[str, Any] = json.loads(self.manifest_json)
        return manifest

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {key: entry for name in _SECTIONS for key, entry in (self.manifest.get(name) or {}).items()}

    @cached_property
    def disabled(self) -> list[Entry]:
        return [entry for entries in (self.manifest.get("disabled") or {}).values() for entry in entries]

    @cached_property
    def dangling(self) -> dict[str, Entry]:
        """The tests that refer to a node which is missing or disabled. dbt turns them off where they are."""
        return {key: node for key, node in self.manifest["nodes"].items() if not node["config"]["enabled"]}

    def file_of(self, entry: Entry) -> str | None:
        """None for a file of an installed package."""
        return self._own_path(entry["package_name"], entry["original_file_path"])

    def yaml_of(self, entry: Entry) -> str | None:
        package, _, path = (entry.get("patch_path") or "").partition("://")
        return self._own_path(package, path)

    def _own_path(self, package: str, path: str) -> str | None:
        is_own = package == self.manifest["metadata"]["project_name"]
        return posixpath.normpath(path.replace("\\", "/")) if is_own else None


def is_yaml(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))


def describe(files: Mapping[str, bytes]) -> dict[str, str]:
    return {
        path: content.decode("utf-8", "surrogateescape") if is_yaml(path) else digest(content)
        for path, content in files.items()
    }


def read_state(file: Path, key: str, env: Mapping[str, str]) -> State | None:
    stored_key, _, content = (read_cached(file) or b"").partition(b"\n")
    if stored_key != key.encode():
        return None
    for value, mask in reversed(list(_masks(env, key))):
        content = content.replace(mask, value)
    head, _, rest = content.partition(b"\n")
    files, length = json.loads(head)
    return State(files, rest[:length], rest[length:])


def write_state(file: Path, key: str, env: Mapping[str, str], state: State) -> None:
    """dbt notes the value of each variable that it reads. The key depends on them, so none need be stored."""
    head = json.dumps([state.files, len(state.manifest_json)]).encode()
    content = head + b"\n" + state.manifest_json + state.msgpack
    for value, mask in _masks(env, key):
        content = content.replace(value, mask)
    write_cached(file, key.encode() + b"\n" + content)


def _masks(env: Mapping[str, str], key: str) -> Iterator[tuple[bytes, bytes]]:
    values = {value.encode("utf-8", "surrogateescape") for value in env.values()}
    for number, value in enumerate(sorted(values, key=lambda value: (-len(value), value))):
        if len(value) >= _SHORTEST_SECRET:
            yield value, f"\0{key[:16]} {number}\0".encode()
