"""Applies edits to YAML and Markdown files.

What a changed entry gives is worked out from its old text too, and that must be what dbt made of it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from assay.files.text import decode
from assay.reparse.draft import Draft, Edit
from assay.reparse.properties.docs_blocks import DocsBlocks, changed_blocks, may_use
from assay.reparse.properties.entries import Entry, read_entries
from assay.reparse.properties.patching import Patcher, Reading, settings_of
from assay.reparse.properties.source_tables import check_same_config, table_like
from assay.reparse.properties.texts import Texts
from assay.reparse.properties.values import same, without
from assay.reparse.store import NeedsDbt

_ALWAYS_READ = ("model", "seed", "snapshot", "analysis", "macro", "test")


def patch_properties(draft: Draft, edits: Sequence[Edit]) -> None:
    """Runs after the edits to SQL files are in the draft."""
    project = draft.before
    markdown = [edit for edit in edits if edit.path.endswith(".md")]
    old_docs = DocsBlocks(draft, {edit.path: edit.old for edit in markdown})
    new_docs = DocsBlocks(draft, {})
    blocks = changed_blocks(markdown, new_docs, project.name)
    is_touched = partial(may_use, blocks)
    files = {edit.path: edit for edit in (*_users_of(blocks, draft), *edits) if not edit.path.endswith(".md")}
    olds, news = read_entries(project.name, files.values(), is_touched)
    changed = [k for k in olds | news if not same(olds.get(k), news.get(k)) or is_touched(repr(news[k]))]
    for entry in (news[key] for key in changed if key in news):
        if draft.inputs.roles[entry.path] not in _ALWAYS_READ or entry.path.startswith(("/", "..")):
            raise NeedsDbt(f"dbt may not read {entry.path}")
    before, after = (Reading(draft, Texts(project, docs.find)) for docs in (old_docs, new_docs))
    for key in changed:
        if key not in olds and news[key].source:
            olds[key] = _add_table(draft, before, news[key], olds.values())
    patcher, nodes = Patcher(draft, before, after), draft.project.nodes
    for key in changed:
        old, new = olds.get(key), news.get(key)
        if key not in nodes or (old and old.source and (not new or nodes[key].entry["patch_path"])):
            raise NeedsDbt(f"{key} is missing, disabled, versioned or overridden")
        if old and new and new.source:
            check_same_config(project, old, new)
        patcher.patch(nodes[key], old, new)
    patcher.finish()


def _users_of(blocks: set[str], draft: Draft) -> Iterable[Edit]:
    """The YAML files that may use these docs blocks, each as an edit that changes nothing."""
    for path, content in draft.inputs.contents.items() if blocks else ():
        if path.endswith((".yml", ".yaml")) and may_use(blocks, text := decode(content, path)):
            if path in draft.inputs.package_paths or draft.inputs.roles[path] == "project":
                raise NeedsDbt(f"{path} may use a docs block that has changed")
            yield Edit(path, text, text)


def _add_table(draft: Draft, reading: Reading, table: Entry, others: Iterable[Entry]) -> Entry:
    """Adds it bare, after a table of the same source and settings. Gives the entry of that bare table."""

    def settings(entry: Entry) -> object:
        return settings_of(replace(entry, data=without(entry.data, "identifier")))

    project = draft.before
    siblings = (other for other in others if other.unique_id in project.nodes)
    if not (sibling := next((other for other in siblings if same(settings(other), settings(table))), None)):
        raise NeedsDbt(f"no other source table has the settings of '{table.name}'")
    check_same_config(project, sibling, table)
    node = table_like(project, project.nodes[sibling.unique_id], table)
    data = without(table.data, "description", "columns", "tests", "data_tests")
    bare = replace(table, data=data, source=without(table.source, "description"))
    draft.put_node(node.unique_id, {**node.entry, **reading.read(bare, node)[0]})
    return bare
