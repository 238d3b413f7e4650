"""The config() calls in a model's file, with the place of each argument."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from typing import Any

from assay.templating.tokens import arguments_at, jinja_tags

_IN_PYTHON = re.compile(r"\bdbt\s*\.\s*config\s*\(")
_NESTING = {"if": 1, "for": 1, "endif": -1, "endfor": -1}
_CONSTANTS = {"true": True, "false": False, "none": None}
COMPUTED: Any = object()  # the value of an argument that is no literal


@dataclass(frozen=True)
class Argument:
    key: str
    start: int
    value_start: int
    end: int
    value: Any


@dataclass(frozen=True)
class ConfigCall:
    start: int  # of its tag
    end: int  # past the closing bracket
    arguments: tuple[Argument, ...]
    is_plain: bool  # it is in no `if` or `for`, and every argument has a name


def config_calls(text: str) -> list[ConfigCall]:
    calls, depth = [], 0
    for tag in jinja_tags(text, up_to="config"):
        depth += _NESTING.get(tag.keyword, 0)
        first = tag.tokens[1:3] if tag.keyword == "do" else tag.tokens[:2]
        if [token.text for token in first] == ["config", "("]:
            calls.append(_call(text, tag.start, first[1].start, is_conditional=depth > 0))
    in_python = _IN_PYTHON.finditer(text) if "def " in text else ()
    return calls or [_call(text, found.start(), found.end() - 1, is_conditional=False) for found in in_python]


def _call(text: str, start: int, bracket: int, *, is_conditional: bool) -> ConfigCall:
    given, closing = arguments_at(text, bracket)
    if given and text[given[0].start] == "{":
        given, _ = arguments_at(text, given[0].start)
    arguments = tuple(
        Argument(each.key, each.start, each.value_start, each.end, _value(text[each.value_start : each.end]))
        for each in given
        if each.key
    )
    end = len(text) if closing is None else closing + 1
    return ConfigCall(start, end, arguments, not is_conditional and len(arguments) == len(given))


def _value(written: str) -> Any:
    if written in _CONSTANTS:
        return _CONSTANTS[written]
    try:
        return COMPUTED if "\\" in written else ast.literal_eval(written)
    except (ValueError, SyntaxError, TypeError):
        return COMPUTED
