"""How dbt calls the macro of a generic data test."""

from __future__ import annotations

import re
from ast import literal_eval
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from jinja2 import Undefined

from assay.project.model import Node
from assay.render.context import Rendering
from assay.render.sandbox import compile_plain, start
from assay.templating import BARE_CALL

ARGUMENTS = "_dbt_generic_test_kwargs"
_ONE_EXPRESSION = re.compile(r"\{\{-?((?:(?!\}\}).)*?)-?\}\}\n?", re.DOTALL)
_CONVERTED = re.compile(r"\|\s*as_(number|bool|native)\s*$")


def macro_call(test: Node) -> str:
    about = test.entry["test_metadata"]
    macro = ".".join(filter(None, (about.get("namespace"), f"test_{about['name']}")))
    return f"{{{{ {macro}(**{ARGUMENTS}) }}}}"


def arguments(rendering: Rendering) -> dict[str, Any]:
    written = rendering.node.entry["test_metadata"].get("kwargs") or {}
    evaluate = partial(_value, rendering)
    return {
        key: each if key == "column_name" else argument(each, rendering.render_text, evaluate)
        for key, each in written.items()
    }


def argument(written: Any, render: Callable[[str], str], evaluate: Callable[[str], Any]) -> Any:
    """Text that is one Jinja expression gives its value, such as a relation. Other text gives text."""
    if isinstance(written, dict):
        return {key: argument(each, render, evaluate) for key, each in written.items()}
    if isinstance(written, list):
        return [argument(each, render, evaluate) for each in written]
    if not isinstance(written, str):
        return written
    text = f"{{{{ {written} }}}}" if BARE_CALL.fullmatch(written) else written
    whole = _ONE_EXPRESSION.fullmatch(text)
    return evaluate(whole[1]) if whole else render(text)


def _value(rendering: Rendering, expression: str) -> Any:
    value = start(compile_plain(f"{{% set value = {expression} %}}"), rendering.scope)[0].vars["value"]
    if isinstance(value, str) and _CONVERTED.search(expression):
        with suppress(ValueError, SyntaxError):
            return literal_eval(value)
    return str(value) if isinstance(value, Undefined) else value
