"""A cached parse, while edits are applied to it."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from assay.dbt.manifest import changed
from assay.dbt.parse_input import ParseInput
from assay.project.build import macro_of, node_of
from assay.project.model import Project
from assay.reparse.store import Earlier

Entry = Mapping[str, Any]  # as in the slim manifest. It is shared, so copy it to change it.


@dataclass(frozen=True)
class Edit:
    path: str
    old: str | None  # None for a new file
    new: str | None  # None for a deleted one


class Draft:
    def __init__(self, before: Project, inputs: ParseInput, earlier: Earlier) -> None:
        self.before = before  # the earlier parse, though its workspace has today's files
        self.inputs = inputs  # today's files. Read them here, as the key is made of these.
        self._earlier = earlier
        self.core_changes: dict[str, dict[str, Any]] = {"nodes": {}, "macros": {}}
        self.rest_changes: dict[str, dict[str, Any]] = {}
        self._project: Project | None = before

    @property
    def project(self) -> Project:
        """With the changes so far."""
        self._project = self._project or self._build()
        return self._project

    def earlier_content(self, path: str) -> bytes | None:
        """As in the earlier parse, plain SQL and unit tests aside."""
        is_same = self._earlier.state.digests.get(path) == self.inputs.digests.get(path)
        return self.inputs.contents.get(path) if is_same else self._earlier.content(path)

    def earlier_yaml(self, holding: str) -> Iterator[str]:
        """The text of each file of properties that had that text in it."""
        for path in self._earlier.state.digests:
            is_of_properties = path.endswith((".yml", ".yaml")) and self.inputs.roles.get(path) != "project"
            if is_of_properties and holding.encode() in (content := self.earlier_content(path) or b""):
                yield content.decode(errors="replace")

    def put_node(self, unique_id: str, entry: Entry | None) -> None:
        """A model, seed, snapshot, source, analysis or singular test. None removes it."""
        self.core_changes["nodes"][unique_id] = entry
        self._project = None

    def put_macro(self, unique_id: str, entry: Sequence[str] | None) -> None:
        self.core_changes["macros"][unique_id] = entry
        self._project = None

    def put_rest(self, section: str, unique_id: str, entry: Entry | None) -> None:
        """A generic test is in the section "nodes". This does not load the rest."""
        self.rest_changes.setdefault(section, {})[unique_id] = entry
        self._project = None

    def rest(self, section: str) -> Mapping[str, Entry]:
        """The first call reads megabytes."""
        return self.project.load_rest().get(section, {})

    def _build(self) -> Project:
        before, packages = self.before, self.before.packages
        entries = self.core_changes["nodes"]
        enabled = ChainMap[str, Any](entries, before.nodes)  # type: ignore[arg-type]
        made = {
            "nodes": {key: entry and node_of(entry, packages, enabled) for key, entry in entries.items()},
            "macros": {
                key: e and macro_of(key, e, packages) for key, e in self.core_changes["macros"].items()
            },
        }
        parts = changed({"nodes": before.nodes, "macros": before.macros}, made)
        rest = {section: dict(edits) for section, edits in self.rest_changes.items()}
        return replace(before, **parts, load_rest=cache(lambda: changed(before.load_rest(), rest)))
