"""Which YAML file describes a model, and what such files are called."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from assay.core.english import snake_case, stem
from assay.core.errors import Position
from assay.edit.changes import Move
from assay.lint.context import Lint
from assay.lint.fixes.yaml_moves import (
    add_model_entry,
    asks_before_long_merges,
    is_safe_move,
    move_model_entry,
    sections,
    sources_by_file,
)
from assay.lint.layers import folders_of
from assay.lint.presets import file_stem
from assay.lint.rule import Finding, Fix, rule
from assay.project.model import Node
from assay.project.places import entries, name_of

_NAME = re.compile(r"""\bname['"]?\s*:\s*['"]?([\w.-]+)""")


@rule("E", "E", "W", fix="safe", unless=["singular-test-misplaced"])
def model_yaml_missing(lint: Lint) -> Iterator[Finding]:
    """A model has no entry in any YAML file.

    The entry is where its description and tests go. Its `name` must match the file's exactly, in case too.
    The fix adds the name and nothing else.
    """
    for node in lint.latest_models:
        if lint.places.yaml_path(node):
            continue
        if near := _entry_in_other_case(lint, node):
            message = f"dbt ignores the entry in {near.path}, as its case differs. Write 'name: {node.name}'."
            yield Finding(lint.places.of_file(node), message, node)
        else:
            path = _home(lint, node)
            message = f"'{node.name}' has no YAML entry. Add '- name: {node.name}' under 'models:' in {path}."
            yield Finding(lint.places.of_file(node), message, node, add_model_entry(lint, node, path))


@rule("W", "W", "W", fix="safe", unless=["model-in-wrong-folder", "staging-not-grouped-by-source"])
@asks_before_long_merges
def model_yaml_misplaced(lint: Lint) -> Iterator[Finding]:
    """A model's YAML entry is not in the model's folder, or not in the file that the preset asks for.

    An entry beside its model is easy to find, and moves with it. `ona` has one file for each folder,
    `layered` one for each model, and `dbt-labs` takes either. A `base` folder may share its parent's file.
    """
    for node in lint.latest_models:
        path = lint.places.yaml_path(node)
        if path and not _is_in_place(lint, node, path) and path != (home := _home(lint, node)):
            message = f"The entry of '{node.name}' belongs in {home}. Move it there."
            yield Finding(lint.places.of_entry(node), message, node, move_model_entry(lint, node, path, home))


@rule("W", "W", "o", fix="safe", unless=["source-yaml-misplaced", "source-file-not-per-table"])
def yaml_file_name(lint: Lint) -> Iterator[Finding]:
    """A YAML file of models or sources is not named as the preset asks.

    A name that says what the file holds can be found by searching. `ona` has `<folder>_models.yml` and
    `<source>_sources.yml`, and `dbt-labs` has `_<folder>__models.yml` and `_<source>__sources.yml`; `layered`
    and `dbt-labs` also name a file after its one model. A file of both models and sources passes.
    """
    models_in, tables_in = lint.shared(_models_by_file), lint.shared(sources_by_file)
    for path in lint.yaml_files:
        models, tables = models_in.get(path, ()), tables_in.get(path, ())
        if bool(models) == bool(tables):
            continue
        name = _name_for_models(lint, path, models) if models else _name_for_sources(lint, path, tables)
        if name is None or sections(lint, path) >= {"models", "sources"}:
            continue
        new_path = posixpath.join(posixpath.dirname(path), file_stem(name) + posixpath.splitext(path)[1])
        subject = tables[0] if tables else None
        if new_path in lint.shared(_yaml_paths):
            yield Finding(Position(path, 1), f"Move this file's entries into {new_path}.", subject)
        else:
            message = f"Rename this file to {posixpath.basename(new_path)}."
            yield Finding(Position(path, 1), message, subject, _rename(lint, path, new_path))


def _rename(lint: Lint, path: str, new_path: str) -> Fix:
    return Fix(lambda: [Move(path, new_path)], is_safe_move(lint, path, new_path))


def _name_for_models(lint: Lint, path: str, models: Sequence[Node]) -> str | None:
    """None if the name fits, or if it is the entries that must move."""
    if not all(_is_in_place(lint, node, path) for node in models):
        return None
    if lint.preset.allows_model_files and len(models) == 1 and file_stem(path) == models[0].name:
        return None
    if not lint.preset.allows_folder_files:
        return f"{models[0].name}.yml" if len(models) == 1 else None
    folder = posixpath.basename(posixpath.dirname(path))
    return _unless_named(lint, path, "models", folder, [folder, *folders_of(models[0])])


def _name_for_sources(lint: Lint, path: str, tables: Sequence[Node]) -> str | None:
    if lint.preset.mirrors_warehouse:  # source-file-not-per-table names these
        return None
    sources = sorted({snake_case(table.source_name or "") for table in tables})
    folder = posixpath.basename(posixpath.dirname(path))
    subject = sources[0] if len(sources) == 1 else folder
    return _unless_named(lint, path, "sources", subject, [*sources, folder, ""])


def _unless_named(lint: Lint, path: str, section: str, subject: str, accepted: Sequence[str]) -> str | None:
    named_after = lint.preset.yaml_subject(path, section)
    if named_after is not None and stem(named_after) in map(stem, accepted):
        return None
    return lint.preset.yaml_name(subject, section)


def _is_in_place(lint: Lint, node: Node, path: str) -> bool:
    folders = {posixpath.dirname(version.path) for version in lint.project.versions_of(node)}
    folders |= {posixpath.dirname(each) for each in folders if posixpath.basename(each) == "base"}
    if (folder := posixpath.dirname(path)) not in folders:
        return False
    if not lint.preset.allows_folder_files:
        return len(lint.shared(_models_by_file)[path]) == 1 or file_stem(path) == node.name
    return lint.preset.allows_model_files or path == _folder_file(lint, folder)


def _home(lint: Lint, node: Node) -> str:
    """The file that should hold its entry, in the style that its folder already has."""
    folder = posixpath.dirname(node.path)
    shared, has_own_files = _folder_file(lint, folder), folder in lint.shared(_folders_with_own_files)
    if not lint.preset.allows_folder_files or (
        lint.preset.allows_model_files and has_own_files and not shared
    ):
        name = f"{node.name}.yml"
    elif shared:
        return shared
    else:
        name = lint.preset.yaml_name(posixpath.basename(folder), "models")
    path = posixpath.join(folder, name)
    long_form = f"{path.removesuffix('.yml')}.yaml"
    return long_form if long_form in lint.shared(_yaml_paths) else path


def _folder_file(lint: Lint, folder: str) -> str | None:
    return lint.shared(_folder_files).get(folder)


def _folder_files(lint: Lint) -> dict[str, str]:
    """Each folder's file for all of its models: the one that is named so, or else the fullest."""
    ranked = []
    for path, models in lint.shared(_models_by_file).items():
        folder = posixpath.dirname(path)
        is_named_so = file_stem(path).endswith("models")
        own = sum(posixpath.dirname(node.path) == folder for node in models)
        if not lint.preset.allows_model_files or not _is_own_file(path, models):
            ranked.append((is_named_so, own, path))
    return {posixpath.dirname(path): path for *_, path in sorted(ranked)}


def _folders_with_own_files(lint: Lint) -> set[str]:
    by_file = lint.shared(_models_by_file)
    return {posixpath.dirname(path) for path, models in by_file.items() if _is_own_file(path, models)}


def _is_own_file(path: str, models: Sequence[Node]) -> bool:
    return len(models) == 1 and file_stem(path).strip("_").lower() == models[0].name.lower()


def _models_by_file(lint: Lint) -> dict[str, list[Node]]:
    by_file: dict[str, list[Node]] = {}
    for node in lint.every("model"):
        if node.version == node.latest_version and (path := lint.places.yaml_path(node)):
            by_file.setdefault(path, []).append(node)
    return by_file


def _yaml_paths(lint: Lint) -> set[str]:
    return {file.path for file in lint.project.packages[lint.project.name].files if file.is_yaml}


def _files_by_name(lint: Lint) -> dict[str, set[str]]:
    """The files that may have an entry of a name, found without parsing them all."""
    by_name: dict[str, set[str]] = {}
    for path in lint.shared(_yaml_paths):
        for name in _NAME.findall(lint.places.text(path)):
            by_name.setdefault(name.lower(), set()).add(path)
    return by_name


def _entry_in_other_case(lint: Lint, node: Node) -> Position | None:
    for path in sorted(lint.shared(_files_by_name).get(node.name.lower(), ())):
        described = {model.name for model in lint.shared(_models_by_file).get(path, ())}
        for entry in entries(lint.places.document(path), "models"):
            name = name_of(entry) or ""
            if name.lower() == node.name.lower() and name not in described:
                return entry.position
    return None
