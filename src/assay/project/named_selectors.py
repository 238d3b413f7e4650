"""selectors.yml."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.dbt.rendering import SettingRenderer
from assay.files import yaml_tree
from assay.project.criteria import Criterion, parse_criterion
from assay.project.model import Project

SELECTORS_FILE = "selectors.yml"


@dataclass(frozen=True)
class Term:
    criterion: Criterion
    adds_tests: bool = True  # those of the nodes that it selects


@dataclass(frozen=True)
class Combination:
    parts: Sequence[Definition]
    is_intersection: bool = False
    excluded: Sequence[Definition] = ()


Definition: TypeAlias = Term | Combination


class NamedSelectors:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._entries: dict[str, yaml_tree.Mapping] = {}
        if project.workspace.is_file(SELECTORS_FILE):
            document = yaml_tree.parse_yaml(project.read(SELECTORS_FILE), SELECTORS_FILE)
            listed = document.as_mapping(SELECTORS_FILE).get("selectors")
            for item in listed.as_list("'selectors'") if listed else ():
                entry = item.as_mapping("A selector")
                self._entries[str(self._value(_required(entry, "name")))] = entry

    def default(self) -> str | None:
        names = [name for name, entry in self._entries.items() if self._is_on(entry, "default")]
        if names[1:]:
            raise self._entries[names[1]].error(f"'{names[0]}' is the default selector already. Keep one.")
        return next(iter(names), None)

    def definition(self, name: str, within: Sequence[str] = ()) -> Definition:
        if name not in self._entries:
            raise AssayError(f"{SELECTORS_FILE} has no selector '{name}'.{did_you_mean(name, self._entries)}")
        if name in within:
            raise self._entries[name].error(f"The selector '{name}' is defined by itself.")
        return self._read(_required(self._entries[name], "definition"), (*within, name))

    def _read(self, item: yaml_tree.Item, within: Sequence[str]) -> Definition:
        if isinstance(item, yaml_tree.Scalar):
            return self._term(parse_criterion(str(self._value(item))), within)
        entry = item.as_mapping("A definition")
        for operator in ("union", "intersection"):
            if operator in entry.entries:
                if len(entry.entries) > 1:
                    raise entry.error(f"'{operator}' must stand alone. Put 'exclude' in its list.")
                parts, excluded = list[Definition](), list[Definition]()
                for part in entry.entries[operator].as_list(f"'{operator}'"):
                    if isinstance(part, yaml_tree.Mapping) and "exclude" in part.entries:
                        excluded += self._excluded(part, within)  # as in dbt, its other keys are not read
                    else:
                        parts.append(self._read(part, within))
                return Combination(parts, operator == "intersection", excluded)
        if len(entry.entries) == 1:
            [(method, value)] = entry.entries.items()
        else:
            method, value = str(self._value(_required(entry, "method"))), _required(entry, "value")
        if not isinstance(value, yaml_tree.Scalar):
            raise value.error(f"'{method}' takes one value here. Put several under 'union'.")
        up, down = (self._depth(entry, side) for side in ("parents", "children"))
        at = self._is_on(entry, "childrens_parents")
        criterion = Criterion(method, True, str(self._value(value)), 0, at, up, down)
        adds_tests = self._value(entry.get("indirect_selection")) != "empty"
        return Combination([self._term(criterion, within, adds_tests)], False, self._excluded(entry, within))

    def _term(self, criterion: Criterion, within: Sequence[str], adds_tests: bool = True) -> Definition:
        is_named = criterion.method == "selector"
        return self.definition(criterion.value, within) if is_named else Term(criterion, adds_tests)

    def _excluded(self, entry: yaml_tree.Mapping, within: Sequence[str]) -> list[Definition]:
        listed = entry.get("exclude")
        return [self._read(each, within) for each in listed.as_list("'exclude'")] if listed else []

    def _depth(self, entry: yaml_tree.Mapping, side: str) -> str | None:
        depth = self._value(entry.get(f"{side}_depth"))
        if depth is not None and not str(depth).isdecimal():
            raise entry.entries[f"{side}_depth"].error(f"'{side}_depth' must be a whole number.")
        return ("" if depth is None else str(depth)) if self._is_on(entry, side) else None

    def _is_on(self, entry: yaml_tree.Mapping, key: str) -> bool:
        return str(self._value(entry.get(key))).lower() in ("true", "1")

    def _value(self, item: yaml_tree.Item | None) -> Any:
        value = item.value() if item else None
        if item is None or not isinstance(value, str):
            return value
        project = self._project
        try:
            return SettingRenderer(project.env, project.cli_vars, project.target.context)(value)
        except AssayError as error:
            raise item.error(error.message) from None


def default_selection(project: Project, select: Sequence[str], exclude: Sequence[str]) -> tuple[str, ...]:
    """`select`, or the default selector if nothing is selected or excluded."""
    name = None if select or exclude else NamedSelectors(project).default()
    return (f"selector:{name}",) if name else tuple(select)


def _required(entry: yaml_tree.Mapping, key: str) -> yaml_tree.Item:
    if (item := entry.get(key)) is None:
        raise entry.error(f"This needs a '{key}'.")
    return item
