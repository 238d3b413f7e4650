"""The `lint` section of assay.yml."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from assay.core.suggest import did_you_mean
from assay.files import yaml_tree
from assay.lint.layers import Layer
from assay.lint.presets import DBT_LABS, PRESETS
from assay.lint.registry import rule_named
from assay.lint.rule import Rule
from assay.project.model import Project

_KEYS = ("preset", "rules", "ignore", "layers", "handover", "require_reasons")
NO_PRESET = "none"
_SEVERITIES = ("error", "warning", "off")
_BY_LEVEL = {"E": "error", "W": "warning"}


@dataclass(frozen=True)
class Ignore:
    paths: tuple[str, ...]
    rules: tuple[str, ...]  # none means all


@dataclass(frozen=True)
class LintConfig:
    preset: str | None = None
    severities: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    ignores: tuple[Ignore, ...] = ()
    layers: Mapping[str, Layer] = field(default_factory=dict)
    handover: bool = False
    require_reasons: bool = False
    is_undecided: bool = False  # nobody has chosen a preset, or `none`

    @property
    def conventions(self) -> str:
        """The preset that gives rules their options, names and places."""
        return self.preset or DBT_LABS.name

    def severity(self, rule: Rule) -> str:
        return self.severities.get(rule.name) or _BY_LEVEL.get(rule.level(self.preset), "off")

    def options_of(self, rule: Rule) -> dict[str, Any]:
        return {**rule.defaults(self.conventions), **self.options.get(rule.name, {})}


def preset_of(project: Project) -> str:
    """The preset that names and places new files."""
    return _own_preset(_section(project)) or DBT_LABS.name


def _own_preset(section: yaml_tree.Mapping) -> str | None:
    item = section.get("preset")
    name = _choice(item, "preset", (*PRESETS, NO_PRESET)) if item else NO_PRESET
    return None if name == NO_PRESET else name


def read_config(project: Project, preset: str | None = None) -> LintConfig:
    section = _section(project)
    own_preset = _own_preset(section)
    preset = preset or own_preset
    conventions = preset or DBT_LABS.name
    require_reasons = _switch(section, "require_reasons", PRESETS[conventions].requires_reasons)
    severities, options = {}, {}
    rules = _mapping(section, "rules")
    for name, item in rules.entries.items():
        rule = rule_named(name, rules.keys[name].position)
        if isinstance(item, yaml_tree.Mapping):
            defaults = rule.defaults(conventions)
            given = dict(item.as_mapping(f"'{name}'", ("severity", *defaults)).entries)
            if severity := given.pop("severity", None):
                severities[name] = _choice(severity, "severity", _SEVERITIES)
            elif rule.level(preset) not in _BY_LEVEL:  # to set a rule's options is to ask for it
                severities[name] = "warning"
            options[name] = {key: _option(key, value, defaults[key]) for key, value in given.items()}
        else:
            severities[name] = _choice(item, "severity", _SEVERITIES)
    names = tuple(layer.value for layer in Layer)
    layers = {
        path: Layer(_choice(item, "layer", names))
        for path, item in _mapping(section, "layers").entries.items()
    }
    listed = section.get("ignore")
    ignores = tuple(_ignore(item, require_reasons) for item in (listed.as_list("'ignore'") if listed else ()))
    handover, is_undecided = _switch(section, "handover", False), not (preset or section.get("preset"))
    return LintConfig(preset, severities, options, ignores, layers, handover, require_reasons, is_undecided)


def _section(project: Project) -> yaml_tree.Mapping:
    item = project.settings.lint
    return item.as_mapping("'lint'", _KEYS) if item else yaml_tree.Mapping("", 0, 0, 0)


def _mapping(section: yaml_tree.Mapping, key: str) -> yaml_tree.Mapping:
    item = section.get(key)
    return item.as_mapping(f"'{key}'") if item else yaml_tree.Mapping("", 0, 0, 0)


def _choice(item: yaml_tree.Item, what: str, choices: tuple[str, ...]) -> str:
    text = item.as_text(f"A {what}").strip().lower()  # as typed: YAML would read `off` as false
    if text not in choices:
        raise item.error(f"There is no {what} '{text}'.{did_you_mean(text, choices)}")
    return text


def _switch(section: yaml_tree.Mapping, key: str, default: bool) -> bool:
    item = section.get(key)
    return default if item is None else bool(_option(key, item, default))


def _texts(item: yaml_tree.Item, what: str) -> tuple[str, ...]:
    listed = [item] if isinstance(item, yaml_tree.Scalar) and not item.is_null else item.as_list(what)
    return tuple(each.as_text(f"Each of {what}") for each in listed)


def _option(key: str, item: yaml_tree.Item, default: Any) -> Any:
    """A value of the default's own type."""
    if isinstance(default, (list, tuple, set, frozenset)):
        return _texts(item, f"'{key}'")
    if isinstance(default, Mapping):
        return item.as_mapping(f"'{key}'").value()
    if isinstance(default, str):
        return item.as_text(f"'{key}'")
    value = item.value()
    if isinstance(default, bool) and not isinstance(value, bool):
        raise item.error(f"'{key}' must be true or false, without quotes.")
    if type(default) in (int, float) and (type(value) not in (int, type(default)) or value < 0):
        raise item.error(f"'{key}' must be a {'whole ' * isinstance(default, int)}number, 0 or more.")
    return value


def _ignore(item: yaml_tree.Item, needs_reason: bool) -> Ignore:
    entry = item.as_mapping("An entry of 'ignore'", ("paths", "rules", "reason"))
    if needs_reason:
        entry.require("reason", "In this project, an entry of 'ignore'")
    listed = entry.get("rules")
    rules = (
        tuple(rule_named(name, listed.position).name for name in _texts(listed, "'rules'")) if listed else ()
    )
    paths = _texts(entry.require("paths", "An entry of 'ignore'"), "'paths'")
    return Ignore(tuple(path.replace("\\", "/") for path in paths), rules)
