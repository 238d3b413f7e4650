"""What a generator wants written, and the changes that add it to the files as they are."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from assay.core.errors import AssayError, Position
from assay.core.names import name_key
from assay.dbt.layout import PROJECT_FILE
from assay.edit.changes import CannotEdit, Change, Create
from assay.edit.yaml.edits import YamlFile, dump
from assay.edit.yaml.text import indented
from assay.files import yaml_tree
from assay.project.model import Project
from assay.unit.formats.yaml_case import setting_renderer

Data = dict[str, Any]
_NAMED_LISTS = ("sources", "tables", "models", "columns", "unit_tests", "seeds")
# Any other key would change what a person's entry does, where these only say more about it.
_FILLED_IN = ("description", "data_type")


@dataclass
class Plan:
    project: Project
    notes: list[str] = field(default_factory=list)  # what was left out, and why
    next_step: str = ""
    extended: tuple[str, ...] = ()  # keys whose lists and mappings gain what they lack
    _texts: dict[str, str] = field(default_factory=dict)
    _documents: dict[str, Data] = field(default_factory=dict)
    _entries: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    def path_in(self, role: str, path: str) -> str:
        """`path` in the project's first folder of models or seeds."""
        folders = self.project.packages[self.project.name].folders[role]
        if not folders:
            raise AssayError(f"'{role}-paths' is empty. Add a folder to it.", Position(PROJECT_FILE))
        return posixpath.normpath(posixpath.join(folders[0], path))

    def exists(self, path: str) -> bool:
        return path in self._texts or self.project.workspace.exists(path)

    def create(self, path: str, text: str) -> None:
        self._texts[path] = text

    def add(self, path: str, section: str, entry: Data) -> None:
        """The entry is merged into one of the same name, if the file has one."""
        self._documents.setdefault(path, {}).setdefault(section, []).append(entry)

    def add_text(self, path: str, section: str, entry: str) -> None:
        """An entry that is laid out already, with its dash. Nothing else may be added to its file."""
        self._entries.setdefault((path, section), []).append(entry)

    def changes(self) -> list[Change]:
        changes: list[Change] = [Create(path, text) for path, text in self._texts.items()]
        for path, wanted in self._documents.items():
            if not self.exists(path):
                changes.append(Create(path, dump({"version": 2, **wanted})))
                continue
            file = YamlFile(path, self.project.read(path))
            changes += self._merged(file, file.document.as_mapping("The file"), wanted)
        for (path, section), entries in self._entries.items():
            changes += self._appended(path, section, entries)
        return changes

    def _appended(self, path: str, section: str, entries: list[str]) -> Iterator[Change]:
        """With a blank line between entries, unless those that the file has stand close."""
        if not self.exists(path):
            yield Create(path, f"version: 2\n\n{section}:\n" + indented("\n".join(entries), 2))
            return
        file = YamlFile(path, self.project.read(path))
        listed = file.document.get(section) if isinstance(file.document, yaml_tree.Mapping) else None
        held = len(listed.as_list(f"'{section}'")) if listed else 0
        for at, entry in enumerate(entries):
            for edit in file.append_text(file.document, section, "\n" * (held < 2 and held + at > 0) + entry):
                is_new_section = edit.text.startswith(f"{section}:") and file.text[: edit.start].strip()
                yield replace(edit, text=f"\n{edit.text}") if is_new_section else edit

    def rendered(self, text: str) -> str:
        """A name as dbt sees it."""
        return str(self._render(text))

    @cached_property
    def _render(self) -> Any:
        return setting_renderer(self.project, self.project.name)

    def _merged(self, file: YamlFile, mapping: yaml_tree.Mapping, wanted: Data) -> Iterator[Change]:
        yield from self._extended(file, mapping, {k: v for k, v in wanted.items() if k in self.extended})
        for key, value in wanted.items():
            if key in _NAMED_LISTS and mapping.get(key):
                yield from self._merged_list(file, mapping, key, value)
            elif key in _NAMED_LISTS or (key in _FILLED_IN and key not in mapping.entries):
                yield from file.set_key(mapping, key, value)

    def _extended(self, file: YamlFile, mapping: yaml_tree.Mapping, wanted: Data) -> Iterator[Change]:
        # What goes inside the last key must come before a new key, since both are added at one place.
        for key, value in sorted(wanted.items(), key=lambda item: not mapping.get(item[0])):
            held = mapping.get(key)
            if held is None:
                yield from file.set_key(mapping, key, value)
            elif isinstance(held, yaml_tree.Mapping) and isinstance(value, dict):
                yield from self._extended(file, held, value)
            elif isinstance(held, yaml_tree.Sequence) and isinstance(value, list):
                for item in (item for item in value if item not in held.value()):
                    yield from file.append(mapping, key, item)
            elif key == "tags":
                yield from file.set_key(mapping, key, [held.value(), *value])

    def _merged_list(
        self, file: YamlFile, parent: yaml_tree.Mapping, key: str, wanted: list[Data]
    ) -> Iterator[Change]:
        entries = (item.as_mapping("An entry") for item in parent.entries[key].as_list(f"'{key}'"))
        held = {self.rendered(each.require("name", "An entry").as_text("'name'")): each for each in entries}
        by_name = {self.rendered(entry["name"]): entry for entry in wanted}
        if key == "columns":
            loose = {name_key(name): name for name in by_name if name not in held}
            held = {name if name in by_name else loose.get(name_key(name), name): held[name] for name in held}
        for name in (name for name in held if name in by_name):
            try:
                yield from list(self._merged(file, held[name], by_name[name]))
            except CannotEdit as error:
                self.notes.append(f"'{name}' is left as it is. {error}")
        for name in (name for name in by_name if name not in held):
            yield from file.append(parent, key, by_name[name])
