"""Compiles and runs templates, within limits."""

from __future__ import annotations

import io
import time
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import Template, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context

from assay.core.errors import AssayError, unanswerable
from assay.render.dead_arms import dead_arms
from assay.render.tracing import ARM, Arm, ArmParser, TracingParser, join, marks_of, written_at
from assay.render.unusable import UnsetEnvVar
from assay.templating.environment import DbtEnvironment

MOST_STEPS = 1_000_000  # turns of a loop and calls of a macro
MOST_SECONDS = 60
LONGEST = 20_000_000  # characters in a text, or items in a list
_MOST_BITS = 1_000_000
_SEQUENCES = (str, list, tuple)
_AGATE_PRINTERS = ("print_table", "print_structure", "print_bars", "print_html")
_AGATE_FILE_METHODS = frozenset(
    {"from_csv", "from_fixed", "from_json", "to_csv", "to_json", "print_csv", "print_json"}
    | {"bar_chart", "column_chart", "line_chart", "scatterplot"}
)


class Run:
    """What one rendering has cost and logged so far. Templates reach it as `context.parent._run`."""

    def __init__(self) -> None:
        self.logs: list[str] = []
        self.arms: set[tuple[str | None, int]] = set()  # with the unique id of the macro, if it is in one
        self._steps = 0
        self._deadline = time.monotonic() + MOST_SECONDS

    def step(self) -> None:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise AssayError(f"The template was stopped after {MOST_STEPS:,} loop turns and macro calls.")
        if time.monotonic() > self._deadline:
            raise AssayError(f"The template was stopped after {MOST_SECONDS} seconds.")


def _limit(length: int) -> None:
    if length > LONGEST:
        raise AssayError(f"The template was stopped for building over {LONGEST:,} characters or items.")


class _Generator(CodeGenerator):
    def visit_ExprStmt(self, node: nodes.ExprStmt, frame: Frame) -> None:
        match getattr(node.node, "value", None):
            case (mark, number) if mark == ARM:
                self.writeline(f"context.parent._run.arms.add((context.name, {number}))")
            case _:
                super().visit_ExprStmt(node, frame)

    def blockvisit(self, nodes: Iterable[nodes.Node], frame: Frame) -> None:
        if frame.loop_frame and not frame.soft_frame:
            self.writeline("context.parent._run.step()")
        super().blockvisit(nodes, frame)

    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self.write("environment.checked(")
        super().visit_Concat(node, frame)
        self.write(")")


class _TracingGenerator(_Generator):
    """Passes all that the template writes through `written_at`."""

    def _output_child_to_const(self, node: nodes.Expr, frame: Frame, finalize: Any) -> str:
        raise nodes.Impossible  # constants would be merged with their neighbours

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        if isinstance(node, nodes.TemplateData):
            _, line, offset = marks_of(node.data)[0]
        else:
            line, offset = _first_line(node), None
        self.write(f"environment.written_at({line}, {offset}, ")

    def _output_child_post(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        self.write(")")

    def start_write(self, frame: Frame, node: nodes.Node | None = None) -> None:
        super().start_write(frame, node)
        self.write(f"environment.written_at({node and node.lineno}, None, ")

    def end_write(self, frame: Frame) -> None:
        self.write(")")
        super().end_write(frame)


def _first_line(node: nodes.Node) -> int:
    """A call or a filter has the line of its bracket or bar, which may not be where it starts."""
    inner = getattr(node, "node", None)
    return node.lineno if inner is None else _first_line(inner)


class _Sandbox(DbtEnvironment):
    intercepted_binops = frozenset({"+", "*", "**"})
    written_at = staticmethod(written_at)

    def __init__(self, generator: type[CodeGenerator]) -> None:
        super().__init__(optimized=False)
        self.code_generator_class = generator
        self.tests["string"] = lambda value: isinstance(value, str | UnsetEnvVar)

    @staticmethod
    def concat(pieces: Iterable[str]) -> str:
        kept, length = [], 0
        for piece in pieces:
            kept.append(piece)
            length += len(piece)
            _limit(length)
        return join(kept)

    @staticmethod
    def checked(value: Any) -> Any:
        if isinstance(value, _SEQUENCES):
            _limit(len(value))
        return value

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int):
            bits = (left.bit_length() - 1) * right if operator == "**" else left.bit_length()
            if bits > _MOST_BITS:
                raise AssayError(
                    f"The template was stopped for building a number of over {_MOST_BITS:,} bits."
                )
        elif operator == "*":
            for items, times in ((left, right), (right, left)):
                if isinstance(items, _SEQUENCES) and isinstance(times, int):
                    _limit(len(items) * times)
        return self.checked(self.binop_table[operator](left, right))

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Refused here and not at the call, which a template can have another function make.
        if attr in _AGATE_FILE_METHODS and getattr(value, "__module__", "").startswith("agate"):
            raise unanswerable(f"a table's {attr}")
        return super().is_safe_attribute(obj, attr, value)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        owner = getattr(function, "__self__", None)
        if type(owner).__module__.startswith("agate") and function.__name__ in _AGATE_PRINTERS:
            return _log_table(context, function, args, kwargs)
        result = super().call(context, function, *args, **kwargs)
        self.checked(owner)  # list.extend grows its owner
        return self.checked(result)


def _log_table(context: Any, method: Any, args: Any, kwargs: Any) -> None:
    """agate would write to standard output."""
    output = io.StringIO()
    method(*args, **{**kwargs, "output": output})
    context.parent._run.logs.append(output.getvalue())


_PLAIN = _Sandbox(_Generator)
_TRACING = _Sandbox(_TracingGenerator)
JINJA_GLOBALS: Mapping[str, Any] = _PLAIN.globals


@lru_cache(maxsize=1024)  # --watch has a new renderer for each save
def compile_plain(text: str, name: str | None = None) -> Template:
    template = _PLAIN.from_string(ArmParser(_PLAIN, text).parse() if name else text)
    template.name = name
    return template


def arms_of(text: str) -> list[Arm]:
    """In the order of their numbers."""
    parser = TracingParser(_TRACING, text)
    parser.parse()
    return parser.arms


def dead_arms_of(text: str) -> set[int]:
    """The numbers of those that no run can take."""
    return dead_arms(TracingParser(_TRACING, text).parse())


def compile_traced(text: str, snapshot: str | None) -> Template:
    parser = TracingParser(_TRACING, text)
    tree = parser.parse()
    if snapshot in parser.snapshots:
        tree.body = parser.snapshots[snapshot]
    return _TRACING.from_string(tree)


def start(template: Template, scope: Mapping[str, Any]) -> tuple[Context, str]:
    """Runs the template on `scope` itself, where Template.render would copy it."""
    context = Context(template.environment, scope, template.name, template.blocks)  # type: ignore[arg-type]
    return context, _Sandbox.concat(template.root_render_func(context))
