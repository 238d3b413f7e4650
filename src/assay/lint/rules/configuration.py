"""Where config is written, and where it puts things."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from assay.core.errors import Position
from assay.dbt.layout import PROJECT_FILE, path_from
from assay.edit.changes import CannotEdit, Change
from assay.files import yaml_tree
from assay.lint.context import Lint
from assay.lint.fixes.config_edits import add_to_call, remove_own, set_in_project, yaml_file
from assay.lint.folder_config import (
    Folder,
    configured_models,
    folder_name,
    folder_subject,
    folders_above,
    models_by_folder,
    wrong_config,
)
from assay.lint.layers import Layer, folders_of
from assay.lint.rule import Finding, Fix, rule
from assay.project.config_calls import COMPUTED
from assay.project.model import Node

_PRODUCTION = ("prod", "production")
# These add to what a model inherits, or say something of one model's own columns.
_NOT_FOR_FOLDERS = (
    *("tags", "pre_hook", "post_hook", "pre-hook", "post-hook", "alias", "enabled", "unique_key"),
    *("sort", "dist", "partition_by", "cluster_by", "event_time", "begin", "sql_header"),
)


@rule("-", "W", "W", fix="safe")
def folder_config_repeated(lint: Lint, *, ignore: Sequence[str] = _NOT_FOR_FOLDERS) -> Iterator[Finding]:
    """Every model in a folder sets the same config itself.

    Set it once for the folder in `dbt_project.yml`, so that the next model gets it too. Subfolders count,
    since they inherit. Values that Jinja computes, lists, mappings and the keys in `ignore` are left alone.
    """
    by_folder = lint.shared(models_by_folder)
    hoisted: dict[Folder, dict[str, Any]] = {}
    for folder in sorted({folder for node in lint.models for folder in folders_above(node)}):
        models = by_folder[folder]
        inner = folders_of(models[0])[: len(folder) + 1]
        if len({node.name for node in models}) < 2 or (inner != folder and by_folder[inner] == models):
            continue
        above = {key for depth in range(len(folder)) for key in hoisted.get(folder[:depth], ())}
        first = min(models, key=lambda node: node.path)
        hoisted[folder] = values = {
            key: value
            for key, value in first.config.items()
            if isinstance(value, str | int) and key not in above and key not in ignore
            if all(node.config.get(key) == value for node in models)
            and all(_can_inherit(lint, node, key, folder) for node in models)
        }
        if values:
            written = ", ".join(f"`+{key}: {_as_yaml(value)}`" for key, value in sorted(values.items()))
            name = folder_name(first, folder)
            # A model that is off on this target would inherit the value on another.
            is_safe = not any(node.path.startswith(name) for node in lint.project.disabled)
            yield Finding(
                lint.places.setting(first, min(values)).position,
                f"Every model in {name} sets the same config. Write {written} once, in {PROJECT_FILE}.",
                folder_subject(lint, next(filter(lint.is_asked, models))),
                Fix(partial(_hoist, lint, folder, values), is_safe),
            )


def _as_yaml(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _can_inherit(lint: Lint, node: Node, key: str, folder: Folder) -> bool:
    own = list(lint.places.own_settings(node, key))
    if not own or own[0].value != node.config[key] or any(each.value is COMPUTED for each in own):
        return False
    inherited = lint.places.project_setting(node, key)
    return inherited.depth <= len(folder) + 1 or inherited.value == own[0].value


def _hoist(lint: Lint, folder: Folder, values: Mapping[str, Any]) -> list[Change]:
    models = lint.shared(models_by_folder)[folder]
    # Versions of a model share an entry.
    removals = dict.fromkeys(change for node in models for change in remove_own(lint, node, list(values)))
    new = {
        key: value
        for key, value in values.items()
        if any(lint.places.project_setting(node, key).value != value for node in models)
    }
    return [*removals, *(set_in_project(lint, ("models", lint.project.name, *folder), new) if new else ())]


@rule("-", "W", "-", fix="safe")
def model_config_in_project_file(lint: Lint) -> Iterator[Finding]:
    """`dbt_project.yml` configures a single model.

    A reader of the model cannot see it there, and a rename silently loses it. Keep the project file for
    folders, and write the rest in the model's `config()`. The models of packages are not checked.
    """
    for node in configured_models(lint):
        keys = ("models", lint.project.name, *folders_of(node), node.name)
        levels = [lint.places.document(PROJECT_FILE).as_mapping(PROJECT_FILE)]
        for key in keys:
            if not isinstance(inner := levels[-1].get(key), yaml_tree.Mapping):
                break
            levels.append(inner)
        else:
            if node.version == node.latest_version and keys[2:] not in lint.shared(models_by_folder):
                yield Finding(
                    levels[-2].keys[node.name].position,
                    f"This configures only '{node.name}'. Move it to config() in {node.path}.",
                    node,
                    Fix(partial(_move_to_model, lint, node, keys, levels), True),
                )


def _move_to_model(
    lint: Lint, node: Node, keys: Sequence[str], levels: Sequence[yaml_tree.Mapping]
) -> list[Change]:
    values = {key.removeprefix("+").replace("-", "_"): value for key, value in levels[-1].value().items()}
    # Folders that would be left empty go too.
    depth = max((at for at in range(2, len(keys)) if len(levels[at].keys) > 1), default=min(2, len(keys) - 1))
    text = lint.places.text(PROJECT_FILE)
    written = text[levels[depth].keys[keys[depth]].start : levels[-1].end]
    is_set = any(any(lint.places.own_settings(node, key)) for key in values)
    if (
        node.version
        or is_set
        or any(mark in written for mark in ("{{", "{%", "#"))
        or "datetime" in repr(values)
    ):
        raise CannotEdit("This config must be moved by hand.", levels[-1].position)
    return [
        *yaml_file(lint, PROJECT_FILE).remove_key(levels[depth], keys[depth]),
        *add_to_call(lint, node, values),
    ]


@rule("o", "-", "-")
def production_schema_name(lint: Lint, *, targets: Sequence[str] = _PRODUCTION) -> Iterator[Finding]:
    """The production target's schema is not the project's name.

    If the two match, people can find the tables. Nothing is checked if there is no profile, or if Jinja
    computes the schema.
    """
    project, folder = lint.project, lint.project.target.profiles_dir
    if folder is None:
        return
    path = path_from(project.root, folder / "profiles.yml")
    if lint.paths is not None and path not in lint.paths:
        return
    for target in targets:
        level: yaml_tree.Item | None = lint.places.document(path)
        for key in (project.target.profile_name, "outputs", target):
            level = level.get(key) if isinstance(level, yaml_tree.Mapping) else None
        schema = (
            (level.get("schema") or level.get("dataset")) if isinstance(level, yaml_tree.Mapping) else None
        )
        if (
            isinstance(schema, yaml_tree.Scalar)
            and "{" not in schema.text
            and schema.text.lower() != project.name.lower()
        ):
            yield Finding(
                Position(PROJECT_FILE, 1) if path.startswith("../") else schema.position,
                f"The target '{target}' builds in '{schema.text}'. "
                f"In profiles.yml, write `schema: {project.name}`.",
            )


@rule("o", "-", "-", fix="unsafe")
def mart_schema_name(
    lint: Lint, *, suffix: str = "reporting", targets: Sequence[str] = _PRODUCTION
) -> Iterator[Finding]:
    """Marts are not built in `<project>_reporting`.

    With one schema, dashboard access is one grant. Write `+schema: reporting`: dbt puts the target's schema
    in front. A project with its own `generate_schema_name` is checked only on one of `targets`.
    """
    project = lint.project
    marts = [
        node for node in configured_models(lint) if lint.layer(node) is Layer.MART and not node.is_inlined
    ]
    if f"macro.{project.name}.generate_schema_name" not in project.macros:
        wrong = (node for node in marts if node.config.get("schema") != suffix)
        yield from wrong_config(
            lint, wrong, "schema", suffix, _schema_fault, lambda node, _: lint.layer(node) is Layer.MART
        )
    elif project.target.name in targets:
        wanted = f"{project.name}_{suffix}"
        wrong_marts = [node for node in marts if (node.schema or "").lower() != wanted.lower()]
        for place, node in {
            lint.places.setting(node, "schema").position: node for node in wrong_marts
        }.items():
            yield Finding(
                place,
                f"On the target '{project.target.name}', this builds a mart in '{node.schema}'. "
                f"Set the `schema` for which generate_schema_name gives '{wanted}'.",
            )


def _schema_fault(node: Node) -> str:
    schema = node.config.get("schema")
    return f"has the custom schema '{schema}'" if schema else "is built in the target's own schema"


@rule("-", "E", "-", fix="unsafe")
def snapshot_target_in_config(lint: Lint) -> Iterator[Finding]:
    """A snapshot's location is the quoted text `"target.schema"` or `"target.database"`.

    In quotes it is a name, and no longer follows the target. Write `+target_schema: "{{ target.schema }}"` in
    `dbt_project.yml`. Any history that is already stored stays in the old place: move it first.
    """
    for node in lint.asked("snapshot"):
        if quoted := _quoted_targets(node):
            key = next(iter(quoted))
            written = " and ".join(f'`+{key}: "{value}"`' for key, value in quoted.items())
            yield Finding(
                lint.places.setting(node, key).position,
                f"'{node.config[key]}' is in quotes, so it is taken as a name. "
                f"Write {written} in {PROJECT_FILE}.",
                node,
                Fix(partial(_follow_target, lint, node), False),
            )


def _quoted_targets(node: Node) -> dict[str, str]:
    keys = ("target_database", "target_schema", "database", "schema")
    found = (key for key in keys if node.config.get(key) in ("target.schema", "target.database"))
    return {key: f"{{{{ {node.config[key]} }}}}" for key in found}


def _follow_target(lint: Lint, node: Node) -> list[Change]:
    values = _quoted_targets(node)
    is_shared = all(_quoted_targets(other) == values for other in lint.every("snapshot")) and not any(
        other.resource_type == "snapshot" for other in lint.project.disabled
    )
    depth = max(1, *(lint.places.project_setting(node, key).depth for key in values))
    keys = ("snapshots", *(node.fqn[:depth] if is_shared else node.fqn))
    return [*remove_own(lint, node, list(values)), *set_in_project(lint, keys, values)]
