"""Which YAML file declares a source."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence

from assay.core.english import snake_case
from assay.lint.context import Lint
from assay.lint.facts.origins import stands_for, tables_behind
from assay.lint.fixes.yaml_moves import (
    asks_before_long_merges,
    folders_in_root,
    move_source_entry,
    root_of,
    sources_by_file,
    split_by_table,
)
from assay.lint.layers import Layer, layer_by_folder
from assay.lint.presets import file_stem, table_file_name
from assay.lint.rule import Finding, rule
from assay.project.model import Node


@rule("W", "E", "W", fix="safe")
@asks_before_long_merges
def source_yaml_misplaced(lint: Lint) -> Iterator[Finding]:
    """A source is declared outside the preset's place for it.

    It goes beside the staging models that read it, so that the two change together; in the `layered` preset,
    under `raw/`. The fix is unsafe if folder config or a selector would apply differently afterwards, or if
    it merges files into one of more than 500 lines.
    """
    declared: dict[tuple[str, str], list[Node]] = {}
    for table in lint.sources:
        declared.setdefault((table.path, table.source_name or ""), []).append(table)
    for (path, source), tables in declared.items():
        if new_path := _better_path(lint, path, source, tables):
            entry = lint.places.source_entry(tables[0])
            position = entry.position if entry else lint.places.of_file(tables[0])
            message = f"The source '{source}' belongs in {new_path}. Move it there."
            yield Finding(position, message, tables[0], move_source_entry(lint, tables, new_path))


@rule("-", "W", "-", fix="safe", unless=["source-yaml-misplaced"])
def source_file_not_per_table(lint: Lint) -> Iterator[Finding]:
    """A source file holds several tables, or is not named after its table.

    With one file for each table, `<TABLE>.yml` with no layer's prefix, a script can write one again without
    touching the rest. The table's `name` or `identifier` will do, in any case.
    """
    for path in dict.fromkeys(table.path for table in lint.sources):
        tables = lint.shared(sources_by_file)[path]
        if len(tables) == 1 and _is_named_after(path, tables[0]):
            continue
        message = (
            f"The file is not named after its table. Call it {table_file_name(tables[0].name)}."
            if len(tables) == 1
            else "The file holds several tables. Give each its own, called <TABLE>.yml."
        )
        first = lint.places.source_entry(tables[0])
        position = first.position if first else lint.places.of_file(tables[0])
        yield Finding(position, message, tables[0], split_by_table(lint, path))


def _is_named_after(path: str, table: Node) -> bool:
    own = snake_case(file_stem(path)).replace("_", "")
    return own in (snake_case(name).replace("_", "") for name in (table.name, table.identifier))


def _better_path(lint: Lint, path: str, source: str, tables: Sequence[Node]) -> str | None:
    first, folders = tables[0], [folder.lower() for folder in folders_in_root(lint, path)]
    usual = lint.preset.source_yaml_path(source, first.name, first.database, first.schema)
    usual_folder, name = posixpath.split(posixpath.normpath(f"{root_of(lint, path)}/{usual}"))
    if lint.preset.mirrors_warehouse:
        name = name if len(tables) == 1 else table_file_name(source)
        return None if folders[:1] == ["raw"] else f"{usual_folder}/{name}"
    staged_in = lint.shared(_staging_folders).get(source, Counter())
    own = posixpath.dirname(path)
    if own in staged_in or own.removesuffix("/base") in staged_in:
        return None
    if "staging" in folders and (not staged_in or any(stands_for(folder, source) for folder in folders)):
        return None
    return f"{staged_in.most_common(1)[0][0] if staged_in else usual_folder}/{name}"


def _staging_folders(lint: Lint) -> dict[str, Counter[str]]:
    """How many models each source has in each staging folder."""
    by_source: dict[str, Counter[str]] = {}
    for node in sorted(lint.every("model"), key=lambda each: each.path):
        if layer_by_folder(node) in (Layer.STAGING, Layer.BASE):
            folder = posixpath.dirname(node.path).removesuffix("/base")
            for source in {table.source_name or "" for table in tables_behind(lint, node)}:
                by_source.setdefault(source, Counter())[folder] += 1
    return by_source
