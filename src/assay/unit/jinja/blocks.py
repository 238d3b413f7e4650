"""Renders a `dbt_unit_testing` file, and keeps what its call blocks were given."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

from jinja2 import Undefined

from assay.core.errors import AssayError, Position, Unsupported
from assay.core.suggest import did_you_mean
from assay.project.model import Macro, Node, Project
from assay.render.context import CHANGEABLE, Rendering
from assay.render.failures import explain
from assay.render.interface import Overrides, Rendered
from assay.render.macros import BoundMacro
from assay.render.no_warehouse import NoWarehouse
from assay.render.renderer import Renderer
from assay.unit.jinja.macros import PACKAGE, Functions, model_functions, traced, traced_body

# A mock writes this in place of its rows, so that it can be kept in a variable and serve several tests.
_TOKEN = re.compile("\ue000(\\d+)\ue001")
_COMMENT = r"--[^\n]*|/\*.*?\*/"
_SILENT_IN_TEST = re.compile(rf"(?:\s+|{_COMMENT}|{_TOKEN.pattern})*", re.DOTALL)
_SILENT_IN_FILE = re.compile(rf"(?:\s+|{_COMMENT}|union\b|all\b|;)*", re.DOTALL | re.IGNORECASE)
_INTERNALS = re.compile(r"build_\w+|run_test_query|split_json_str|\w+_test_context|\w*cte_name")
_CHANGEABLE = (*CHANGEABLE, "invocation_id")
_PARAMETERS = {
    "test": ("model_name", "test_description", "options"),
    "mock_ref": ("project_or_package", "model_name", "options"),
    "mock_source": ("source_name", "table_name", "options"),
    "expect": ("options",),
    "expect_no_rows": ("options",),
}


@dataclass(frozen=True)
class Part:
    """A mock or an expectation."""

    macro: str
    position: Position
    arguments: Mapping[str, Any]
    body: Rendered


@dataclass
class Block:
    """One test."""

    position: Position
    arguments: Mapping[str, Any]
    model: Node | None = None
    parts: list[Part] = field(default_factory=list)
    project_options: Any = None
    error: AssayError | None = None
    warnings: list[str] = field(default_factory=list)


class FileReader:
    def __init__(self, project: Project, file: Node) -> None:
        self._project = project
        self._file = file
        self._parts: list[Part] = []
        self._open: Block | None = None
        self._rendering: Rendering | None = None
        self.blocks: list[Block] = []

    def read(self, renderer: Renderer) -> None:
        try:
            self._render(renderer)
        except AssayError as error:
            # Cases cannot be found without rendering, so the file stands for those that were not reached.
            position = error.position or Position(self._file.path)
            self.blocks.append(Block(position, {"test_description": self._file.name}, error=error))

    @property
    def is_repeatable(self) -> bool:
        """True if the same file, parse and vars must give the same tests."""
        has_errors = any(block.error for block in self.blocks)
        return self._rendering is not None and not has_errors and not self._rendering.has_used(_CHANGEABLE)

    def _render(self, renderer: Renderer) -> None:
        refusal = "The test file itself asks the warehouse a question, which only models may do here."
        output = renderer.render(self._file, NoWarehouse(refusal), Overrides(functions=self._functions()))
        if stray := _TOKEN.search(output.sql):
            part = self._parts[int(stray[1])]
            raise AssayError(
                f"This {part.macro} is outside every test block. Move it into one.", part.position
            )
        if self.blocks and (at := _first_text(_SILENT_IN_FILE, output.sql)) is not None:
            self.blocks[-1].warnings.append(f"{output.position(at)}: SQL outside a test block is not run.")

    def _functions(self) -> Functions:
        functions = dict(model_functions(self._tested_model))
        for macro in self._project.macros.values():
            if macro.package == PACKAGE and _INTERNALS.fullmatch(macro.name):
                functions[PACKAGE, macro.name] = partial(_refuse_internal, macro.name)
            elif macro.package != PACKAGE and PACKAGE in macro.sql and "caller" in macro.sql:
                functions[macro.package, macro.name] = partial(self._wrapper, macro)
        functions |= {(PACKAGE, name): partial(self._part, name) for name in _PARAMETERS}
        return functions | {(PACKAGE, "test"): self._test}

    def _tested_model(self) -> Node:
        if self._open is None or self._open.model is None:
            raise AssayError(f"{PACKAGE}.model() is the tested model, so call it inside a test block.")
        return self._open.model

    def _test(self, rendering: Rendering, /, *args: Any, caller: Any = None, **kwargs: Any) -> str:
        block = Block(rendering.here(), dict(zip(_PARAMETERS["test"], args, strict=False)) | kwargs)
        self.blocks.append(block)
        self._rendering = rendering
        outer, self._open = self._open, block
        try:
            block.arguments = _bind("test", args, kwargs, caller)
            block.model = self._model(block.arguments)
            block.project_options = rendering.builtins["var"]("unit_tests_config", None)
            body = traced(caller(), block.position)
            if (at := _first_text(_SILENT_IN_TEST, body.sql)) is not None:
                message = (
                    "A test block holds only mocks, an expectation and comments. Move this text into one."
                )
                block.error = AssayError(message, body.position(at))
            block.parts = [self._parts[int(number)] for number in _TOKEN.findall(body.sql)]
        except Exception as error:  # a template can raise whatever Python can
            block.error = _located(error, rendering, block.position)
        finally:
            self._open = outer
        return ""

    def _model(self, arguments: Mapping[str, Any]) -> Node:
        name = arguments.get("model_name")
        if not isinstance(name, str):
            raise AssayError("test() takes the name of a model first.")
        return self._project.ref(name, None, version_in(arguments), self._file.package)

    def _part(
        self, macro: str, rendering: Rendering, /, *args: Any, caller: Any = None, **kwargs: Any
    ) -> str:
        arguments = _bind(macro, args, kwargs, caller)
        self._parts.append(Part(macro, rendering.here(), arguments, traced_body(rendering, caller)))
        return f"\ue000{len(self._parts) - 1}\ue001"

    def _wrapper(self, macro: Macro, rendering: Rendering, /, *args: Any, **kwargs: Any) -> Any:
        """A project's own kind of test block. One that cannot run leaves the file's others alone."""
        try:
            return BoundMacro(macro, rendering.macros)(*args, **kwargs)
        except Exception as error:
            if self._open or "caller" not in kwargs:
                raise
            names = (arg for arg in args if isinstance(arg, str))
            block = Block(rendering.here(), dict(zip(_PARAMETERS["test"][:2], names, strict=False)))
            block.error = _located(error, rendering, block.position)
            with suppress(AssayError):
                block.model = self._model(block.arguments)
            self.blocks.append(block)
            return ""


def version_in(arguments: Mapping[str, Any]) -> Any:
    return arguments.get("version") or arguments.get("v") or None


def _bind(macro: str, args: tuple[Any, ...], kwargs: Mapping[str, Any], caller: Any) -> dict[str, Any]:
    names = _PARAMETERS[macro]
    if caller is None:
        raise AssayError(
            f"{macro} needs a body: write {{% call {PACKAGE}.{macro}(...) %}} ... {{% endcall %}}."
        )
    if len(args) > len(names):
        raise AssayError(f"{macro}() takes only {', '.join(names)}.")
    free = (*names[len(args) :], *(("version", "v") if macro in ("test", "mock_ref") else ()))
    for name in kwargs:
        if name not in free:
            raise AssayError(f"{macro}() cannot take '{name}' here.{did_you_mean(name, free)}")
    # The file may go on to change a dictionary that it passed.
    return {name: _copy(value) for name, value in (*zip(names, args, strict=False), *kwargs.items())}


def _copy(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return {key: _copy(each) for key, each in value.items()} if isinstance(value, Mapping) else value


def _first_text(silent: re.Pattern[str], text: str) -> int | None:
    skipped = silent.match(text)
    return skipped.end() if skipped and skipped.end() < len(text) else None


def _located(error: Exception, rendering: Rendering, block: Position) -> AssayError:
    located = explain(error, rendering)
    if located.position is None or located.position.line is None:
        located.position = block
    return located


def _refuse_internal(name: str, /, *args: Any, **kwargs: Any) -> NoReturn:
    raise Unsupported(f"This test calls {PACKAGE}.{name}, which is internal to the original package.")
