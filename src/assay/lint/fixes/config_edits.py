"""Changes to a node's config, wherever it is written."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from assay.dbt.layout import PROJECT_FILE
from assay.edit.changes import CannotEdit, Change, Replace
from assay.edit.yaml.edits import YamlFile
from assay.files import yaml_tree
from assay.lint.context import Lint
from assay.project.config_calls import COMPUTED, ConfigCall
from assay.project.model import Node
from assay.project.places import Setting

_TAG_END = re.compile(r"\s*(-?)[%}]}(?:[ \t]*\n)*")


def yaml_file(lint: Lint, path: str) -> YamlFile:
    return YamlFile(path, lint.places.text(path))


def set_nested(
    lint: Lint, level: yaml_tree.Mapping, keys: Sequence[str], values: Mapping[str, Any]
) -> list[Change]:
    """Sets `values` in the mapping that `keys` lead to, which is made if it is absent."""
    file = yaml_file(lint, level.path)
    for index, key in enumerate(keys):
        inner = level.get(key)
        if not isinstance(inner, yaml_tree.Mapping):
            nested = dict(values)
            for outer in reversed(keys[index + 1 :]):
                nested = {outer: nested}
            return [*file.set_key(level, key, nested)]
        level = inner
    changes: list[Change] = []
    for key, value in values.items():
        bare = key.removeprefix("+")
        written = bare if isinstance(level.get(bare), yaml_tree.Scalar) else key
        if written not in level.entries or level.entries[written].value() != value:
            changes += file.set_key(level, written, value)
    return changes


def set_in_project(lint: Lint, keys: Sequence[str], values: Mapping[str, Any]) -> list[Change]:
    document = lint.places.document(PROJECT_FILE).as_mapping(PROJECT_FILE)
    return set_nested(lint, document, keys, {f"+{key}": value for key, value in values.items()})


def set_on_node(lint: Lint, node: Node, key: str, value: str) -> list[Change]:
    """Changes the node's own setting, or gives it one."""
    setting = lint.places.setting(node, key)
    if setting.value is COMPUTED:
        raise CannotEdit(f"Jinja works out '{key}'. Change it by hand.", setting.position)
    if argument := setting.argument:
        quote = '"' if lint.places.text(node.path)[argument.value_start] == '"' else "'"
        return [Replace(node.path, argument.value_start, argument.end, f"{quote}{value}{quote}")]
    if setting.origin == "yaml" and setting.owner:
        return set_nested(lint, setting.owner, (), {key: value})
    return add_to_call(lint, node, {key: value})


def add_to_call(lint: Lint, node: Node, values: Mapping[str, Any]) -> list[Change]:
    if not node.path.endswith(".sql"):
        raise CannotEdit("Only a SQL file can be given a config() call.", lint.places.of_file(node))
    text = lint.places.text(node.path)
    written = [f"{key}={value!r}" for key, value in values.items()]
    for call in lint.places.config_calls(node):
        if call.is_plain and call.arguments and text[call.arguments[-1].start] not in "'\"":
            last = call.arguments[-1]
            indent = text[text.rfind("\n", 0, last.start) + 1 : last.start]
            gap = ", " if indent.strip() else f",\n{indent}"
            return [Replace(node.path, last.end, last.end, "".join(gap + each for each in written))]
    return [Replace(node.path, 0, 0, f"{{{{ config({', '.join(written)}) }}}}\n\n")]


def remove_own(lint: Lint, node: Node, keys: Sequence[str]) -> list[Change]:
    """Takes the keys out of the node's config() calls and YAML entry."""
    changes: list[Change] = []
    for call in lint.places.config_calls(node):
        changes += _remove_arguments(node.path, lint.places.text(node.path), call, keys)
    in_yaml: list[Setting] = [
        each for key in keys for each in lint.places.own_settings(node, key) if each.owner
    ]
    entry = lint.places.entry(node)
    config = entry.mapping.get("config") if entry else None
    if entry and isinstance(config, yaml_tree.Mapping) and config.keys and set(config.keys) <= set(keys):
        changes += yaml_file(lint, config.path).remove_key(entry.mapping, "config")
        in_yaml = [each for each in in_yaml if each.owner is not config]
    for setting in in_yaml:
        if setting.owner and setting.key:
            changes += yaml_file(lint, setting.owner.path).remove_key(setting.owner, setting.key)
    return changes


def _remove_arguments(path: str, text: str, call: ConfigCall, keys: Sequence[str]) -> list[Change]:
    arguments = call.arguments
    kept = [index for index, argument in enumerate(arguments) if argument.key not in keys]
    if len(kept) == len(arguments):
        return []
    if not call.is_plain or (not kept and not path.endswith(".sql")):
        raise CannotEdit(f"The config() call in {path} must be changed by hand.")
    if not kept:
        tag_end = _TAG_END.match(text, call.end)
        if not tag_end or (text[: call.start].strip() and (tag_end[1] or text[call.start + 2] == "-")):
            raise CannotEdit(f"The config() call in {path} must be changed by hand.")
        starts_line = call.start == 0 or text[call.start - 1] == "\n"
        end = tag_end.end() if starts_line else tag_end.start() + len(tag_end[0].rstrip())
        return [Replace(path, call.start, end, "")]
    spans = [(arguments[i].start, arguments[i + 1].start) for i in range(kept[-1]) if i not in kept]
    if kept[-1] < len(arguments) - 1:
        spans.append((arguments[kept[-1]].end, arguments[-1].end))
    return [Replace(path, start, end, "") for start, end in spans]
