"""Moves a model to another folder, with its own YAML and settings, or refuses."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from assay.dbt.layout import PROJECT_FILE
from assay.edit.changes import CannotEdit, Change, Move, Replace
from assay.edit.model_files import (
    ProjectFiles,
    below,
    check_own,
    files_of,
    follow_selectors,
    keys_to,
    own_settings,
    own_yaml,
    refusal,
)
from assay.files.yaml_tree import Mapping
from assay.project.model import Node, Project


def move_model(project: Project, node: Node, new_path: str) -> list[Change]:
    """Its own settings in the project file go with it. Those of its folder do not."""
    files, own = files_of(project), project.packages[project.name]
    check_own(project, node)
    roots = [folder for folder in own.folders["model"] if new_path.startswith(f"{folder}/")]
    if not roots or posixpath.basename(new_path) != posixpath.basename(node.path):
        raise refusal(node, f"dbt would not find '{node.name}' at {new_path}.")
    folders = posixpath.relpath(new_path, max(roots, key=len)).split("/")[:-1]
    old_keys = keys_to(node)
    new_keys = (project.name, *folders, node.name)
    moves = {node.path: new_path}
    if node.version is None and (described := own_yaml(files, node)):
        moves[described] = posixpath.join(posixpath.dirname(new_path), posixpath.basename(described))
    return [
        *_move_settings(files, node, new_keys),
        *follow_selectors(files, node, node.name, (*new_keys, *node.fqn[len(old_keys) :]), moves),
        *(Move(*move) for move in moves.items()),
    ]


def _move_settings(files: ProjectFiles, node: Node, new_keys: Sequence[str]) -> list[Replace]:
    if tuple(new_keys) == keys_to(node) or not (owner := own_settings(files, node)):
        return []
    file, key, settings = files.yaml(PROJECT_FILE), owner.keys[node.name], owner.entries[node.name]
    level, keys = below(file.document, ["models"]), list(new_keys)
    while keys and isinstance(inner := below(level, keys[:1]), Mapping):
        level, keys = inner, keys[1:]
    if level is None or not keys or len(files.project.versions_of(node)) > 1:
        raise CannotEdit(f"Move these settings of '{node.name}' to its config() first.", key.position)
    value = settings.value()
    for outer in reversed(keys[1:]):
        value = {outer: value}
    return [*file.remove_key(owner, node.name), *file.set_key(level, keys[0], value)]
