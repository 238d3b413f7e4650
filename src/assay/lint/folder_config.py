"""Findings about config that models inherit, so that one line of the project file gets one finding."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TypeAlias

from assay.core.errors import Position
from assay.dbt.layout import PROJECT_FILE
from assay.files import yaml_tree
from assay.lint.context import Lint
from assay.lint.fixes.config_edits import set_in_project, set_on_node
from assay.lint.layers import folders_of
from assay.lint.rule import Finding, Fix
from assay.project.config_calls import COMPUTED
from assay.project.model import Node
from assay.project.places import Setting

Folder: TypeAlias = tuple[str, ...]  # below the model path


def configured_models(lint: Lint) -> Sequence[Node]:
    """To ask about the project file is to ask about what it does to every model."""
    return lint.every("model") if lint.paths and PROJECT_FILE in lint.paths else lint.models


def folders_above(node: Node) -> list[Folder]:
    """The outermost, which is the model path itself, comes first."""
    own = folders_of(node)
    return [own[:depth] for depth in range(len(own) + 1)]


def models_by_folder(lint: Lint) -> Mapping[Folder, list[Node]]:
    """With those of subfolders."""
    by_folder: dict[Folder, list[Node]] = {}
    for node in lint.every("model"):
        for folder in folders_above(node):
            by_folder.setdefault(folder, []).append(node)
    return by_folder


def folder_name(node: Node, folder: Folder) -> str:
    below = len(folders_of(node)) - len(folder) + 1
    return f"{node.path.rsplit('/', below)[0]}/"


def folder_position(lint: Lint, folder: Folder) -> Position:
    """The folder's key in the project file, or else the nearest one above it."""
    level: yaml_tree.Item | None = lint.places.document(PROJECT_FILE)
    position = Position(PROJECT_FILE, 1)
    for key in ("models", lint.project.name, *folder):
        if not isinstance(level, yaml_tree.Mapping) or key not in level.keys:
            break
        position, level = level.keys[key].position, level.get(key)
    return position


def folder_subject(lint: Lint, asked: Node) -> Node | None:
    """No one model speaks for a folder, but one that is linted alone must still show its folder's finding."""
    return None if lint.paths is None else asked


def on_target(lint: Lint, setting: Setting) -> str:
    return f" on the target '{lint.project.target.name}'" if setting.value is COMPUTED else ""


def wrong_config(
    lint: Lint,
    wrong: Iterable[Node],
    key: str,
    value: str,
    fault: Callable[[Node], str],
    suits: Callable[[Node, bool], bool],
    *,
    is_for_layer: bool = True,
) -> Iterator[Finding]:
    """`fault` words what a model is. `suits` is told if a model would inherit a folder's value, and says if
    that folder may then be given `value`.
    """

    def inherits(node: Node, folder: Folder) -> bool:
        setting = lint.places.setting(node, key)
        return setting.origin in ("project", "default") and setting.depth <= len(folder) + 1

    @cache
    def is_uniform(folder: Folder) -> bool:
        return all(suits(node, inherits(node, folder)) for node in lint.shared(models_by_folder)[folder])

    reported = set()
    for node in wrong:
        setting, folder = lint.places.setting(node, key), None
        if setting.origin in ("project", "default"):
            # A layer's default belongs on its folder, not on the whole project.
            least = max(setting.depth - 1, int(is_for_layer))
            folder = next(filter(is_uniform, folders_above(node)[least:]), None)
        what = f"{fault(node)}{on_target(lint, setting)}"
        if folder is None or len(lint.shared(models_by_folder)[folder]) == 1:
            place = setting.position
            subject: Node | None
            message, subject = f"'{node.name}' {what}. Set `{key}` to '{value}'.", node
        elif (folder, setting.depth) in reported:
            continue
        else:
            reported.add((folder, setting.depth))
            place = setting.position if setting.origin == "project" else folder_position(lint, folder)
            remedy = f"Write `+{key}: {value}` for that folder in {PROJECT_FILE}."
            message = f"By default, a model in {folder_name(node, folder)} {what}. {remedy}"
            subject = folder_subject(lint, node)
        if folder is None:
            changes = partial(set_on_node, lint, node, key, value)
        else:
            changes = partial(set_in_project, lint, ("models", lint.project.name, *folder), {key: value})
        yield Finding(place, message, subject, None if setting.value is COMPUTED else Fix(changes, False))
