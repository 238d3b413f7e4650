"""Finds overrides whose names are misspelt, which dbt would ignore."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from assay.core.suggest import nearest
from assay.files.nested import strings_in
from assay.project.model import Node, Project
from assay.render.context import Rendering
from assay.render.lazy import LazyDict
from assay.workspace.reads import Read, note, recording

_FUNCTIONS = {"vars": "(?:has_)?var", "env_vars": "env_var"}
_NOUNS = {"vars": "var", "env_vars": "environment variable"}
_CALLS = {
    section: re.compile(
        rf"""\b{function}\s*\(\s*(?:var(?:_name)?\s*=\s*)?(?:(['"])(?P<text>.*?)\1\s*(?P<then>[,)~+]))?"""
        rf"""|=\s*{function}\s*-?%\}}"""
    )
    for section, function in _FUNCTIONS.items()
}


@dataclass(frozen=True)
class _Uses:
    """The names that some text asks for."""

    whole: frozenset[str]
    starts: tuple[str, ...]  # of names that are put together: var('limit_' ~ country)
    computed: bool  # some name is not written in the call at all: var(name)

    @classmethod
    def of(cls, section: str, text: str) -> _Uses:
        calls = [(call["text"], call["then"]) for call in _CALLS[section].finditer(text)]
        return cls(
            frozenset(name for name, then in calls if then in (",", ")")),
            tuple(name for name, then in calls if name and then in ("~", "+")),
            any(not name for name, _ in calls),
        )

    def allows(self, name: str) -> bool:
        return name in self.whole or name.startswith(self.starts)


def misspelt_macros(rendering: Rendering) -> Iterator[tuple[str, str, str]]:
    for name in rendering.overrides.macros:
        package, _, member = name.rpartition(".")
        owner = rendering.scope.get(package) if package else rendering.scope
        if isinstance(owner, dict | LazyDict) and member in owner:
            continue
        packages = rendering.shared.macros.packages
        qualified = [f"{package}.{macro}" for package, named in packages.items() for macro in named]
        elsewhere = next((other for other in qualified if other.endswith(f".{member}")), None)
        match = elsewhere or nearest(name, [*rendering.scope, *qualified])
        yield "macros", name, f"There is no macro '{name}' to override.{_hint(match)}"


def _hint(match: str | None) -> str:
    return f" Did you mean '{match}'?" if match else ""


class VariableNames:
    """Looks in the cheapest places first: only a name that is in doubt has the whole project read."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._everywhere: dict[str, _Uses] = {}

    def misspelt(self, node: Node, section: str, names: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
        declared = self._declared if section == "vars" else frozenset()
        for name in map(str, names):
            if name in declared or _Uses.of(section, self._text(node)).allows(name):
                continue
            note(Read.WORD, name)
            note(Read.WORD, section.removesuffix("s"))  # a call whose name is computed may come or go
            if section not in self._everywhere:
                with recording():
                    self._everywhere[section] = _Uses.of(section, self._all_text)
            uses = self._everywhere[section]
            if uses.allows(name) or (uses.computed and self._may_be_computed(node, section, name)):
                continue
            hint = _hint(nearest(name, sorted(declared | uses.whole)))
            yield section, name, f"Nothing in the project uses the {_NOUNS[section]} '{name}'.{hint}"

    def _may_be_computed(self, node: Node, section: str, name: str) -> bool:
        """One var(name) in some package must not switch the check off for every model."""
        is_written = f"'{name}'" in self._all_text or f'"{name}"' in self._all_text
        return is_written or any(_Uses.of(section, text).computed for text in self._reachable_text(node))

    def _reachable_text(self, node: Node) -> Iterator[str]:
        """The node, its ancestors, the vars, and every macro that one of them mentions."""
        nodes, seen = [node], {node.unique_id}
        for current in nodes:
            new = [
                parent for parent in current.parents if parent not in seen and parent in self._project.nodes
            ]
            seen.update(new)
            nodes += [self._project.nodes[parent] for parent in new]
        texts = [self._settings_text, *map(self._text, nodes)]
        unreached = list(self._project.macros.values())
        for text in texts:
            yield text
            words = set(re.findall(r"\w+", text))
            anything = re.search(r"\bcontext\s*(\[|\.get\b)", text)
            reached = {
                macro.unique_id: macro.sql
                for macro in unreached
                if anything or macro.name in words or macro.name.partition("__")[2] in words
            }
            texts += reached.values()
            unreached = [macro for macro in unreached if macro.unique_id not in reached]

    def _text(self, node: Node) -> str:
        return "" if node.resource_type == "seed" else self._project.read(node.path)

    @cached_property
    def _declared(self) -> frozenset[str]:
        names = set(self._project.cli_vars)
        for package in self._project.packages.values():
            for name, value in (package.config.get("vars") or {}).items():
                is_scope = name in self._project.packages and isinstance(value, Mapping)
                names.update(value if is_scope else [name])
        return frozenset(map(str, names))

    @cached_property
    def _settings_text(self) -> str:
        configs = [package.config for package in self._project.packages.values()]
        return "\n".join(strings_in([*configs, self._project.cli_vars]))

    @cached_property
    def _all_text(self) -> str:
        project = self._project
        paths = {
            node.path for node in (*project.nodes.values(), *project.disabled) if node.resource_type != "seed"
        }
        for node in project.nodes.values():
            package, _, patch = (node.entry.get("patch_path") or "").rpartition("://")
            if package == project.name:
                paths.add(patch)
        files = [project.read(path) for path in (*paths, "profiles.yml") if project.workspace.is_file(path)]
        return "\n".join([self._settings_text, *files, *(macro.sql for macro in project.macros.values())])
