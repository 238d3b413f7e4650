"""Finds and calls macros, in dbt's search order."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import Any

from jinja2 import Template, TemplateSyntaxError

from assay.core.errors import AssayError, Position
from assay.core.suggest import did_you_mean
from assay.project.model import Macro, Project
from assay.render.lazy import LazyDict
from assay.render.sandbox import JINJA_GLOBALS, Run, compile_plain, start
from assay.templating.environment import MACRO_PREFIX
from assay.templating.settings import render_setting
from assay.workspace.reads import Read, note

BUILT_IN = "dbt"


class Return(Exception):
    def __init__(self, value: Any) -> None:
        super().__init__("return() can only be used inside a macro.")
        self.value = value


class MacroIndex:
    """A project's macros by package and name. dbt's own and its adapters' all count as the package `dbt`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        warehouse = project.target.warehouse
        self.prefixes = (warehouse.name, *warehouse.parents, "default")
        self.packages: dict[str, dict[str, Macro]] = {BUILT_IN: {}}
        rank = {BUILT_IN: -1} | {
            f"dbt_{name}": len(self.prefixes) - at for at, name in enumerate(self.prefixes)
        }
        for macro in project.macros.values():
            named = self.packages.setdefault(macro.package if macro.path else BUILT_IN, {})
            rival = named.get(macro.name)
            if rival is None or rank.get(macro.package, 0) > rank.get(rival.package, 0):
                named[macro.name] = macro
        self._templates: dict[str, Template] = {}

    def template(self, macro: Macro) -> Template:
        note(Read.MACRO, macro.name)
        if macro.unique_id not in self._templates:
            try:
                self._templates[macro.unique_id] = compile_plain(macro.sql, macro.unique_id)
            except TemplateSyntaxError as error:
                raise AssayError(f"{error.message} ({self.describe(macro, error.lineno)})") from error
        return self._templates[macro.unique_id]

    def describe(self, macro: Macro, line: int) -> str:
        """Says where a line of the macro's own text is."""
        if macro.path is None:
            return f"in dbt's macro {macro.name}"
        before, found, _ = self._project.read(macro.path).partition(macro.sql.replace("\r\n", "\n"))
        position = Position(macro.path, before.count("\n") + line if found else None)
        return f"in the macro {macro.name}, {position}"

    def search_order(self, namespace: str | None) -> Sequence[str | None]:
        project = self._project
        for rule in project.packages[project.name].config.get("dispatch") or ():
            if rule["macro_namespace"] == namespace and rule["search_order"]:
                settings = {
                    "env": project.env,
                    "variables": project.cli_vars,
                    "target": project.target.context,
                }
                return [render_setting(name, **settings) for name in rule["search_order"]]
        known = namespace in project.packages or namespace in self.packages
        return [project.name, namespace] if known else [None]


class Scope(LazyDict):
    """The names that a template sees. The first layer that has a name decides."""

    def __init__(self, layers: Sequence[Any], run: Run) -> None:
        super().__init__(ChainMap(*layers), lambda name: next(each[name] for each in layers if name in each))
        self._run = run


class BoundMacro:
    """A macro that runs in one rendering's context."""

    def __init__(self, macro: Macro, macros: Macros) -> None:
        self.macro = macro
        self._macros = macros
        self._function: Callable[..., Any] | None = None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        macros = self._macros
        if self._function is None:
            context, _ = start(macros.index.template(self.macro), macros.scope)
            self._function = context.vars[MACRO_PREFIX + self.macro.name]
        macros.run.step()
        if macros.innermost is None and self.macro.unique_id not in macros.called:
            macros.called.append(self.macro.unique_id)
        outer, macros.innermost = macros.innermost, self.macro.name
        try:
            return self._function(*args, **kwargs)
        except Return as returned:
            return returned.value
        finally:
            macros.innermost = outer


class Macros:
    """The macros that one node sees. As in dbt, that decides a plain name even inside a macro."""

    def __init__(self, index: MacroIndex, own: Sequence[str], builtins: LazyDict, run: Run) -> None:
        self.index, self.run, self._builtins = index, run, builtins
        self.packages = LazyDict(index.packages, self._package)
        self.innermost: str | None = None
        self.called: list[str] = []  # by the template itself, and not by a macro
        nearest = [self.packages[name] for name in dict.fromkeys(own) if name in index.packages]
        self.visible: ChainMap[str, Any] = ChainMap(*nearest, self.packages, self.packages[BUILT_IN])
        self.scope = Scope([*self.visible.maps, builtins, JINJA_GLOBALS], run)

    def dispatch(self, name: str, namespace: str | None) -> Any:
        searched = []
        for package in self.index.search_order(namespace):
            macros = self.visible if package is None else self.packages.get(package, {})
            for prefix in self.index.prefixes:
                if f"{prefix}__{name}" in macros:
                    return macros[f"{prefix}__{name}"]
                searched.append(f"{package}.{prefix}__{name}" if package else f"{prefix}__{name}")
        others = (other.partition("__")[2] for named in self.index.packages.values() for other in named)
        hint = did_you_mean(name, (other for other in others if other and other != name))
        raise AssayError(f"adapter.dispatch found none of {', '.join(searched)}.{hint}")

    def _package(self, package: str) -> LazyDict:
        macros = self.index.packages[package]
        return LazyDict(macros, lambda name: self._bind(macros[name]))

    def _bind(self, macro: Macro) -> Callable[..., Any]:
        if macro.path is None and macro.name.endswith("__get_columns_in_relation"):
            # These read the warehouse's catalog.
            return lambda relation: self._builtins["adapter"].get_columns_in_relation(relation)
        return BoundMacro(macro, self)
