"""Applies edits to models, singular tests, analyses and snapshots."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from assay.dbt.manifest import distinct
from assay.files.text import decode
from assay.project.model import REFABLE, Node
from assay.project.selection import reach
from assay.reparse.draft import Draft, Edit, Entry
from assay.reparse.registering import Parsing, Registered, Registrar
from assay.reparse.store import NeedsDbt
from assay.reparse.templates.blocks import blocks_of
from assay.reparse.templates.model_config import ModelConfigs
from assay.templating import has_jinja
from assay.templating.tokens import jinja_tags

_EXAMPLES_TRIED = 5
_UNDESCRIBED: Entry = {
    "description": "",
    "columns": {},
    "patch_path": None,
    "doc_blocks": [],
    "constraints": [],
    "deprecation_date": None,
    "primary_key": [],
    "time_spine": None,
}


class Nodes:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._before = draft, draft.before
        self._then, self._now = Registrar(draft.before), Registrar(draft.project)
        self._configs = ModelConfigs(draft, self._now)
        self._unlinked: dict[str, Entry] = {}

    def patch(self, edits: Sequence[Edit], roles: Mapping[str, str]) -> None:
        gone: dict[str, Node] = {}
        for edit in edits:
            if edit.old is None:
                continue
            nodes = [node for node in self._before.nodes.values() if node.path == edit.path]
            if not nodes or any(node.path == edit.path for node in self._before.disabled):
                raise NeedsDbt(f"{edit.path} held no node, or a disabled one")
            if edit.new is None:
                gone |= {node.unique_id: node for node in nodes}
            elif roles[edit.path] == "snapshot" and {n.name for n in nodes} != {
                *_snapshots(edit.new, edit.path)
            }:
                raise NeedsDbt(f"{edit.path} has other snapshots than before")
            else:
                for node in nodes:
                    self._update(node, edit.path, edit.new)
        for edit in edits:
            if edit.old is None and edit.new is not None:
                name = _name_of(edit.path)
                if roles[edit.path] != "model":
                    raise NeedsDbt(f"{edit.path} is new")
                if moved := gone.pop(f"model.{self._before.name}.{name}", None):
                    self._update(moved, edit.path, edit.new)
                else:
                    self._add(name, edit.path, edit.new)
        for node in gone.values():
            self._remove(node)

    def render_again(self, nodes: Sequence[Node]) -> None:
        """After a change to macros that they call."""
        for node in nodes:
            if not node.path.endswith(".sql"):
                raise NeedsDbt(f"{node.name} may use a macro that has changed")
            text = self._earlier_text(node)
            if node.package == self._before.name and self._before.nodes.get(node.unique_id) is node:
                self._update(node, node.path, text)
            elif (
                len({repr(_with_hooks(_run(r, node, text), node.config)) for r in (self._then, self._now)})
                > 1
            ):
                raise NeedsDbt(f"a macro changes {node.path}, which is disabled or in a package")

    def link(self) -> None:
        """Finds what each ref and source names, now that all the nodes are known."""
        project = self._draft.project
        parents = {key: list(dict.fromkeys(self._parents(entry))) for key, entry in self._unlinked.items()}
        for key, entry in self._unlinked.items():
            is_new = key not in self._before.nodes or not {*parents[key]} <= {
                *self._before.nodes[key].parents
            }
            if is_new and key in reach(parents[key], lambda k: parents.get(k, project.nodes[k].parents)):
                raise NeedsDbt(f"{entry['name']} depends on itself")
            self._draft.put_node(key, {**entry, "depends_on": {**entry["depends_on"], "nodes": parents[key]}})

    def _parents(self, entry: Entry) -> Iterator[str]:
        project = self._draft.project
        found = [project.source(source, table, project.name) for source, table in entry["sources"]]
        found += [
            project.ref(ref["name"], ref["package"], ref["version"], project.name) for ref in entry["refs"]
        ]
        known = node.parents if (node := self._before.nodes.get(entry["unique_id"])) else ()
        for parent in found:
            is_foreign = parent.package != project.name
            is_closed = parent.entry.get("access") == "private" or (
                is_foreign and project.packages[parent.package].config.get("restrict-access")
            )
            if is_closed and parent.unique_id not in known:
                raise NeedsDbt(f"{entry['name']} may have no access to {parent.name}")
            if is_foreign and len({n.package for n in project.nodes.values() if n.name == parent.name}) > 1:
                raise NeedsDbt(f"several packages have a {parent.name}")
            yield parent.unique_id

    def _update(self, node: Node, path: str, text: str) -> None:
        old_text, old_calls = self._earlier(node)
        entry = node.entry if path == node.path else {**node.entry, **self._placed(node.name, path)}
        parsing = _run(self._now, replace(node, entry=entry, path=path, fqn=tuple(entry["fqn"])), text)
        calls = parsing.registered.configs
        # How a place is written is kept too, and dbt's static parser reads no escapes.
        is_delicate = (
            "\\\\" in repr(calls) or "\\" in text or any({"schema", "database"} & {*c} for c in calls)
        )
        if (
            path != node.path
            or repr(calls) != repr(old_calls)
            or (is_delicate and _config_tags(text) != _config_tags(old_text))
        ):
            if node.resource_type != "model":
                raise NeedsDbt(f"the config of {node.path} has changed")
            entry = self._configured(entry, text, calls, first=node)
        self._put(entry, parsing, text)

    def _add(self, name: str, path: str, text: str) -> None:
        everything = (*self._draft.project.nodes.values(), *self._before.disabled)
        if (
            not re.fullmatch(r"\w+", name)
            or re.search(r"_v\d", name)
            or any(node.name == name and node.resource_type in REFABLE for node in everything)
        ):
            raise NeedsDbt(f"the name of {path} may be taken, or be that of a version")
        self._check_unused(name, self._before.nodes)
        if not (examples := self._examples(path)):
            raise NeedsDbt("the project had no model to go by")
        blank = {key: _UNDESCRIBED.get(key, value) for key, value in examples[0].entry.items()}
        entry = {**blank, **self._placed(name, path)}
        node = replace(examples[0], name=name, path=path, fqn=tuple(entry["fqn"]), entry=entry)
        parsing = _run(self._now, node, text)
        self._put(self._configured(entry, text, parsing.registered.configs), parsing, text)

    def _remove(self, node: Node) -> None:
        if node.resource_type == "snapshot" or node.entry.get("patch_path"):
            raise NeedsDbt(f"{node.path} is gone")
        self._draft.put_node(node.unique_id, None)
        self._check_unused(node.name, self._draft.project.nodes)

    def _check_unused(self, name: str, nodes: Mapping[str, Node]) -> None:
        """A test of a missing model is disabled, and an entry in YAML waits for its model."""
        entries = [node.entry for node in nodes.values()] + list(self._draft.rest("nodes").values())
        is_read = any(ref["name"] == name for entry in entries for ref in entry.get("refs") or ())
        if is_read or any(
            re.search(rf"\b{re.escape(name)}\b", text) for text in self._draft.earlier_yaml(name)
        ):
            raise NeedsDbt(f"the model {name} is new or gone, and the project names it")

    def _placed(self, name: str, path: str) -> Entry:
        package = self._before.packages[self._before.name]
        folder = next(
            folder for folder in package.folders["model"] if path.startswith(f"{folder}/") or folder == "."
        )
        inner = path.removeprefix(f"{folder}/")
        fqn = [package.name, *inner.split("/")[:-1], name]
        unique_id = f"model.{package.name}.{name}"
        return {"name": name, "unique_id": unique_id, "path": inner, "original_file_path": path, "fqn": fqn}

    def _configured(
        self, entry: Entry, text: str, calls: list[dict[str, Any]], first: Node | None = None
    ) -> Entry:
        if entry.get("version") is not None or any("\\" in tag for tag in _config_tags(text)):
            raise NeedsDbt(f"{entry['name']} has versions, or a backslash in its config")
        reasons = []
        examples = [first] if first else []
        for example in (examples + self._examples(entry["original_file_path"]))[:_EXAMPLES_TRIED]:
            try:
                return self._configs.applied(entry, text, calls, example, *self._earlier(example))
            except NeedsDbt as reason:
                reasons.append(reason)
        raise reasons[0]

    def _examples(self, path: str) -> list[Node]:
        """Models that dbt has parsed, the nearest first."""
        models = [
            node
            for node in self._before.nodes.values()
            if node.unique_id.startswith(f"model.{self._before.name}.")
            and node.path.endswith(".sql")
            and node.version is None
            and not node.entry["contract"]["enforced"]
        ]
        folder = path[: path.rindex("/") + 1] if "/" in path else ""
        return sorted(
            models, key=lambda n: (-len(posixpath.commonprefix([n.path, folder])), n.path.count("/"))
        )

    def _earlier(self, node: Node) -> tuple[str, list[dict[str, Any]]]:
        """Its text and its calls of config(), if rendering it gives what dbt gave."""
        text = self._earlier_text(node)
        found, entry = _with_hooks(_run(self._then, node, text), node.config), node.entry
        if (
            (found.refs, found.macros) != (entry["refs"], entry["depends_on"]["macros"])
            or {*map(tuple, found.sources)} != {*map(tuple, entry["sources"])}
            or not node.config.get("enabled", True)
        ):
            raise NeedsDbt(f"dbt finds more in {node.path} than assay does")
        return text, found.configs

    def _earlier_text(self, node: Node) -> str:
        return decode(self._draft.earlier_content(node.path) or b"", node.path)

    def _put(self, entry: Entry, parsing: Parsing, text: str) -> None:
        found = _with_hooks(parsing, entry["config"])
        sources = distinct(found.sources)
        depends_on = {"macros": found.macros, "nodes": entry["depends_on"]["nodes"]}
        entry = {**entry, "refs": found.refs, "sources": sources, "depends_on": depends_on}
        node = self._before.nodes.get(entry["unique_id"])
        is_changed = not node or repr(entry) != repr(node.entry)
        if node and (is_changed or self._draft.inputs.reads_code):
            self._configs.check_names(node)
        if is_changed:
            self._unlinked[entry["unique_id"]] = entry
            self._draft.put_node(entry["unique_id"], entry)


def _run(registrar: Registrar, node: Node, text: str) -> Parsing:
    if not text.strip():
        raise NeedsDbt(f"{node.path} is empty")
    # No config has been applied yet, so `this` is in the target's own schema.
    target = registrar.shared.project.target
    entry = {**node.entry, "relation_name": None}
    if node.version is not None:  # until dbt reads the YAML, such a model has its file's name
        name = _name_of(node.path)
        entry |= {"name": name, "unique_id": f"model.{node.package}.{name}", "fqn": [*node.fqn[:-2], name]}
    parsing = registrar.begin(
        replace(node, database=target.database, schema=target.schema, identifier=entry["name"], entry=entry)
    )
    parsing.render(
        _snapshots(text, node.path)[node.name] if node.resource_type == "snapshot" else text.strip()
    )
    return parsing


def _with_hooks(parsing: Parsing, config: Mapping[str, Any]) -> Registered:
    found = parsing.registered
    before = len(found.refs), len(found.sources), len(found.configs)
    for hook in (*config.get("pre-hook", ()), *config.get("post-hook", ())):
        if parsing.node.resource_type != "test" and has_jinja(hook["sql"]):
            parsing.render(hook["sql"])
    if before != (len(found.refs), len(found.sources), len(found.configs)):
        raise NeedsDbt(f"a hook of {parsing.node.path} has a ref, a source or a config")
    return found


def _name_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(".sql")


def _snapshots(text: str, path: str) -> dict[str, str]:
    return {name: block.body for name, block in blocks_of(text, ["snapshot"], path).items()}


def _config_tags(text: str) -> list[str]:
    return [tag.text for tag in jinja_tags(text) if "config" in tag.text]
