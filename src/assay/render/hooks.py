"""The SQL of the hooks that run before a model. It is rendered, and never run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

from assay.core.errors import AssayError, Position, Unsupported
from assay.engine.base import ResultSet
from assay.project.model import Node, Project
from assay.render.interface import Overrides
from assay.render.renderer import Renderer
from assay.templating import has_jinja
from assay.workspace.reads import Read, Reads, recording, replay


@dataclass(frozen=True)
class Script:
    kind: str  # on-run-start, pre-hook or sql_header
    text: str
    position: Position
    is_rendered: bool = True  # if not, `text` is the template, with every macro that it may call
    reads: tuple[str, ...] = ()


@dataclass
class _Recorder:
    """Keeps what a hook sends with run_query. A hook that needs an answer cannot be rendered."""

    sent: list[str] = field(default_factory=list)

    def tables(self, *_: object) -> NoReturn:
        raise Unsupported("The hook depends on the warehouse.")

    columns = tables

    def query(self, sql: str) -> ResultSet:
        if re.match(r"[\s(]*(select(?!\s+set_config)|with|show|desc)", sql, re.IGNORECASE):
            self.tables()
        self.sent.append(sql)
        return ResultSet((), ())


class Hooks:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._at_start: tuple[list[Script], Reads] | None = None

    def before(self, node: Node, overrides: Overrides) -> list[Script]:
        """In the order in which dbt runs them."""
        if self._at_start is None:
            with recording() as reads:
                scripts = [
                    self._script("on-run-start", hook, replace(node, package=name), Overrides(), path)
                    for name, package in reversed(list(self._project.packages.items()))
                    for path in [package.path_of("dbt_project.yml")]
                    for hook in _listed(package.config.get("on-run-start"))
                ]
            self._at_start = scripts, reads - {(Read.ENTRY, node.unique_id)}  # any node would have done
        replay(self._at_start[1])
        hooks = _listed(node.config.get("pre-hook"))
        own = [self._script("pre-hook", hook, node, overrides, node.path) for hook in hooks]
        if header := node.config.get("sql_header"):  # dbt renders it only while it parses
            own.append(Script("sql_header", str(header), Position(node.path)))
        return [*self._at_start[0], *own]

    def _script(self, kind: str, hook: str, node: Node, overrides: Overrides, path: str) -> Script:
        position, recorder = Position(path), _Recorder()
        if not has_jinja(hook):
            return Script(kind, hook, position)
        try:
            rendered = self._renderer.render(node, recorder, overrides, text=hook, at=position)
        except AssayError:
            return Script(kind, ";".join([*recorder.sent, *self._sources(hook)]), position, is_rendered=False)
        return Script(kind, "\n;".join([*recorder.sent, rendered.sql]), position, reads=tuple(rendered.reads))

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self._project, "build")  # a hook often asks which command runs

    def _sources(self, hook: str) -> Iterator[str]:
        waiting, seen = [hook], set[str]()
        while waiting:
            yield (text := waiting.pop())
            names = set(re.findall(r"(\w+)['\"]?\s*[(,)]", text)) - seen
            seen |= names
            replay({(Read.MACRO, name) for name in names})
            waiting += [sql for name in names for sql in self._macros.get(name, ())]

    @cached_property
    def _macros(self) -> dict[str, list[str]]:
        """Those of the project and its packages that this adapter may run, by the name that calls them."""
        target, by_name = self._project.target, dict[str, list[str]]()
        for macro in self._project.macros.values():
            prefix, _, name = macro.name.partition("__")
            is_dispatched = name and prefix in ("default", target.adapter, *target.warehouse.parents)
            if macro.path:
                by_name.setdefault(name if is_dispatched else macro.name, []).append(macro.sql)
        return by_name


def _listed(hooks: Any) -> list[str]:
    listed = hooks if isinstance(hooks, list | tuple) else [hooks]
    return [str(hook.get("sql", "") if isinstance(hook, dict) else hook) for hook in listed if hook]
