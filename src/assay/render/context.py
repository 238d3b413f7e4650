"""The state of one rendering, and what the renderings of a project share."""

from __future__ import annotations

import inspect
import os
from bisect import bisect_right
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from copy import deepcopy
from dataclasses import replace
from datetime import datetime, timezone
from functools import cached_property
from typing import Any
from uuid import UUID

from jinja2 import Template

from assay.core.errors import AssayError, Position
from assay.project.model import Node, Project
from assay.render.database.relation import Relation
from assay.render.database.statements import Statements
from assay.render.graph import Graph
from assay.render.interface import Introspection, Overrides
from assay.render.lazy import LazyDict
from assay.render.macros import BUILT_IN, MacroIndex, Macros
from assay.render.names import event_time_of, own_relation, referenced_relation
from assay.render.sandbox import Run, compile_plain, start
from assay.render.unusable import UnsetEnvVar
from assay.templating import has_jinja
from assay.workspace.reads import Read, note

# The members that can differ between two runs on the same parse.
CHANGEABLE = ("dbt_metadata_envs", "env_var", "graph", "modules", "run_started_at")


class Shared:
    """Threads may race to fill a cache here. They make equal values, so either may win."""

    def __init__(
        self, project: Project, command: str, members: Mapping[str, Callable[[Rendering], Any]]
    ) -> None:
        self.members = members  # makes each name in dbt's context that is not a macro
        self.project = project
        self.command = command
        self.started_at: datetime = datetime.now(timezone.utc)
        self.invocation_id: str = str(UUID(bytes=os.urandom(16), version=4))
        self.graph: Graph = Graph(project)
        self.relations: dict[str, Relation] = {}
        self.snippets: dict[str, Template] = {}

    @cached_property
    def macros(self) -> MacroIndex:
        return MacroIndex(self.project)


class Rendering:
    def __init__(
        self,
        shared: Shared,
        node: Node,
        introspection: Introspection,
        overrides: Overrides,
        template: Template | None,
        origin: Position,
    ) -> None:
        self.shared: Shared = shared
        self.project: Project = shared.project
        self.node: Node = node
        self.introspection = introspection
        self.overrides = overrides
        self.template = template
        self.origin = origin
        self.run = Run()
        self.statements: Statements = Statements()
        self.reads: dict[str, Position] = {}
        self.last_unset: str | None = None
        self.builtins = LazyDict(shared.members, lambda name: shared.members[name](self))
        self.macros = Macros(shared.macros, (node.package, self.project.name), self.builtins, self.run)
        self.scope = self.macros.scope

    def position(self, line: int | None) -> Position:
        """Where a line of the template is in its file."""
        return Position(self.origin.path, line + (self.origin.line or 1) - 1) if line else self.origin

    def apply_overrides(self) -> None:
        """As in dbt, a plain name and the same name in `dbt.` go together, and the plain one wins."""
        for (package, name), function in self.overrides.functions.items():
            if package == "builtins":  # the plain name keeps its meaning
                self.scope[package] = ChainMap({name: _bound(function, self)}, self.scope[package])
            elif package in self.macros.packages:
                self.macros.packages[package][name] = _bound(function, self)
        for name, value in sorted(self.overrides.macros.items(), key=lambda item: "." not in item[0]):
            package, _, member = name.rpartition(".")
            owners = [self.scope.get(package)] if package not in ("", BUILT_IN) else []
            if not owners and (not package or member in self.macros.packages[BUILT_IN]):
                owners = [self.scope, self.macros.packages[BUILT_IN]]
            for owner in owners:
                if isinstance(owner, MutableMapping) and member in owner:
                    is_macro = package in self.macros.packages if package else member in self.macros.visible
                    owner[member] = _returning(value) if is_macro else deepcopy(value)

    def has_used(self, members: Iterable[str]) -> bool:
        return not self.builtins._made.keys().isdisjoint(members)

    def render_text(self, string: str) -> str:
        if not has_jinja(string):
            return string
        if string not in self.shared.snippets:
            self.shared.snippets[string] = compile_plain(string)
        return start(self.shared.snippets[string], self.scope)[1]

    def log(self, msg: object, info: bool = False) -> str:
        self.run.logs.append(f"{msg}")
        return ""

    def ref(self, *names: Any, **options: Any) -> Relation:
        package, name = _package_and_name("ref", names)
        version = options.get("version") or options.get("v")
        return self._read(self.project.ref(name, package, version, self.node.package))

    def source(self, *names: Any) -> Relation:
        known = [self.project.stand_ins[n._name] if isinstance(n, UnsetEnvVar) else n for n in names]
        if len(known) != 2 or not all(isinstance(name, str) for name in known):
            raise AssayError(f"source() takes the names of a source and of a table, but was given {known}.")
        return self._read(self.project.source(known[0], known[1], self.node.package))

    def function(self, *names: Any) -> Relation:
        package, name = _package_and_name("function", names)
        for owner in [package] if package else [self.project.name, self.node.package, *self.project.packages]:
            if found := self.project.nodes.get(f"function.{owner}.{name}"):
                note(Read.NODE, found.unique_id)
                return own_relation(self.project, found)
        raise AssayError(f"There is no function '{name}'.")

    def _read(self, node: Node) -> Relation:
        if node.unique_id not in self.reads:
            self.reads[node.unique_id] = self.here()
        if node.unique_id not in self.shared.relations:
            self.shared.relations[node.unique_id] = referenced_relation(self.project, node)
        relation, batch = self.shared.relations[node.unique_id], self.overrides.batch
        if batch is not None and (column := event_time_of(self.project, node)):
            return replace(relation, _filter=self.project.target.warehouse.strategies.within(column, batch))
        return relation

    def here(self) -> Position:
        """The line of the file that is running, or that called the macro that is."""
        frame = inspect.currentframe()
        while frame and self.template:
            if frame.f_globals.get("__jinja_template__") is self.template:
                before = bisect_right(self._lines, frame.f_lineno, key=lambda pair: pair[1])
                return self.position(self._lines[before - 1][0] if before else 1)
            frame = frame.f_back
        return self.origin

    @cached_property
    def _lines(self) -> list[tuple[int, int]]:
        """Lines of the template with those of its code. Jinja would parse this table for each look-up."""
        return self.template.debug_info if self.template else []


def _package_and_name(function: str, names: tuple[Any, ...]) -> tuple[str | None, str]:
    package, name = names if len(names) == 2 else (None, names[0] if len(names) == 1 else None)
    if not isinstance(name, str) or not isinstance(package, str | None):
        raise AssayError(f"{function}() takes a name, or a package and a name, but was given {list(names)}.")
    return package, name


def _bound(function: Callable[..., Any], rendering: Rendering) -> Callable[..., Any]:
    """Not a partial, whose `args` would hand a template the rendering, and with it the project's files."""
    return lambda *args, **kwargs: function(rendering, *args, **kwargs)


def _returning(value: Any) -> Callable[..., Any]:
    own = deepcopy(value)
    return lambda *args, **kwargs: own
