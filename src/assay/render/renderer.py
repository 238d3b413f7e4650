"""Renders a node's SQL as `dbt compile` would, without dbt or a warehouse."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from jinja2 import Template

from assay.core.errors import Position, Unsupported
from assay.project.model import Node, Project
from assay.render import generic_tests
from assay.render.context import CHANGEABLE, Rendering, Shared
from assay.render.failures import explain
from assay.render.interface import Introspection, Overrides, Rendered, Span
from assay.render.members import MEMBERS
from assay.render.overrides import VariableNames, misspelt_macros
from assay.render.sandbox import compile_traced, start
from assay.render.tracing import marks_of
from assay.render.variables import Config
from assay.workspace.reads import Read, note

_NO_OVERRIDES = Overrides()


class Renderer:
    """Several threads may use one renderer at once. `command` is what templates see as `flags.WHICH`."""

    def __init__(self, project: Project, command: str = "test") -> None:
        self._project = project
        self._shared = Shared(project, command, MEMBERS)
        self._variable_names = VariableNames(project)

    def render(
        self,
        node: Node,
        introspection: Introspection,
        overrides: Overrides = _NO_OVERRIDES,
        *,
        text: str | None = None,
        at: Position | None = None,
    ) -> Rendered:
        """Renders the node's file or else `text`, which starts at `at`, in the node's context.

        A generic data test, from `data_test_nodes`, renders as the call of its macro.
        """
        note(Read.ENTRY, node.unique_id)
        origin = at or Position(node.path)
        is_call = text is None and node.is_generic_test
        is_relation = node.resource_type == "snapshot" and node.path.endswith((".yml", ".yaml"))
        made_up = is_call or (text is None and is_relation)
        is_file = not made_up and at is None
        if is_call:
            text = generic_tests.macro_call(node)
        if text is None:
            text = _snapshot_query(node) if made_up else self._read(node)
        rendering = Rendering(self._shared, node, introspection, overrides, None, origin)
        try:
            template = _compile(text, node.name if node.resource_type == "snapshot" else None)
            rendering.template = None if made_up else template
            rendering.apply_overrides()
            if is_call:
                rendering.scope[generic_tests.ARGUMENTS] = generic_tests.arguments(rendering)
            _, output = start(template, rendering.scope)
        except Exception as error:  # a template can raise whatever Python can
            raise explain(error, rendering) from error
        skipped = (origin.line or 1) - 1
        marks = () if made_up else marks_of(output)
        spans = tuple(Span(begin, line + skipped, offset) for begin, line, offset in marks if line)
        logs, is_repeatable = tuple(rendering.run.logs), not rendering.has_used(CHANGEABLE)
        config = rendering.builtins["config"] if rendering.has_used(["config"]) else Config({})
        if overrides.batch is not None and all(
            rendering.has_used([name]) for name in ("this", "load_result")
        ):
            raise Unsupported("assay cannot follow a query that a batch's template makes of `this`.", origin)
        return Rendered(
            output[:],
            origin.path,
            spans,
            rendering.reads,
            logs,
            is_repeatable=is_repeatable,
            arms=frozenset(number for macro, number in rendering.run.arms if not macro),
            macro_arms=frozenset((macro, number) for macro, number in rendering.run.arms if macro),
            source=_with_line_feeds(text) if is_file else "",
            configured=config._stated,
            reads_batch=config._gave_batch or rendering.has_used(["model", "this", "load_result"]),
        )

    def check_overrides(self, node: Node, overrides: Overrides) -> Iterator[tuple[str, str, str]]:
        """The section, name and message of each override that names nothing."""
        if overrides.macros:
            never_asked: Any = None
            yield from misspelt_macros(
                Rendering(self._shared, node, never_asked, overrides, None, Position(node.path))
            )
        yield from self._variable_names.misspelt(node, "vars", overrides.vars)
        yield from self._variable_names.misspelt(node, "env_vars", overrides.env_vars)

    def _read(self, node: Node) -> str:
        if node.entry.get("language") == "python":
            raise Unsupported(
                f"'{node.name}' is a Python model, and assay runs only SQL.", Position(node.path)
            )
        return self._project.read(node.path)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


@lru_cache(maxsize=4096)
def _compile(text: str, snapshot: str | None) -> Template:
    return compile_traced(_with_line_feeds(text), snapshot)


def _snapshot_query(node: Node) -> str:
    """A snapshot that is defined in YAML selects all of its `relation`."""
    if node.entry.get("sources"):
        source, table = node.entry["sources"][0]
        return f"select * from {{{{ source({source!r}, {table!r}) }}}}"
    ref = node.entry["refs"][0]
    arguments = [repr(name) for name in (ref.get("package"), ref["name"]) if name]
    if ref.get("version"):
        arguments.append(f"v={ref['version']!r}")
    return f"select * from {{{{ ref({', '.join(arguments)}) }}}}"
