"""Functions that assay.yml defines as SQL expressions, and which of them a call means."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assay.core.errors import AssayError, Position
from assay.sql.dialect import Syntax
from assay.sql.problems import SqlError, UnsupportedSql

Definition = tuple[str, str, Position]  # a signature and an expression, as they were written
HOW_TO_SUPPLY = "You can supply it as a SQL expression, under 'functions' in assay.yml."

_PART = r'(?:[\w$-]+|"[^"]+"|`[^`]+`)'
_PARAMETER = r"[^\W\d]\w*"
_SIGNATURE = re.compile(rf"({_PART}(?:\.{_PART}){{0,2}})\s*\(\s*({_PARAMETER}(?:\s*,\s*{_PARAMETER})*)?\s*\)")
_SYNTAX = frozenset({"array", "case", "cast", "exists", "extract", "overlay", "position", "safe_cast"}) | {
    *("struct", "substring", "trim", "try_cast")
}


@dataclass(frozen=True, slots=True)
class UserFunction:
    path: tuple[str, ...]  # in lower case: the name, after its database and schema if they are given
    parameters: tuple[str, ...]
    body: str
    position: Position

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def fault(self, message: str) -> AssayError:
        return AssayError(f"In the function {self.name}: {message}", self.position)


def read_functions(definitions: Sequence[Definition], syntax: Syntax) -> tuple[UserFunction, ...]:
    functions: dict[tuple[tuple[str, ...], int], UserFunction] = {}
    for function in map(_function, definitions):
        if functions.setdefault((function.path, len(function.parameters)), function) is not function:
            raise function.fault("It is defined twice with this number of parameters. Keep one definition.")
    listed = tuple(functions.values())
    called = {function: _called_by(function, listed, syntax) for function in listed}
    return _callees_first(called)


def _function(definition: Definition) -> UserFunction:
    signature, body, position = definition
    if not (match := _SIGNATURE.fullmatch(signature.strip())):
        remedy = "Write it as name(a, b) or schema.name(a, b), with no types."
        raise AssayError(f"'{signature}' is not a function's signature. {remedy}", position)
    parameters = tuple(re.findall(_PARAMETER, (match[2] or "").lower()))
    function = UserFunction(path_of([re.sub('["`]', "", match[1])]), parameters, body, position)
    if len(set(parameters)) < len(parameters):
        raise function.fault("Two parameters have the same name. Rename one.")
    if function.path[-1] in _SYNTAX:
        raise function.fault(f"{function.path[-1].upper()} is part of SQL's syntax, and cannot be redefined.")
    return function


def path_of(names: Sequence[str]) -> tuple[str, ...]:
    """BigQuery allows one pair of quotes around several parts."""
    return tuple(".".join(names).lower().split("."))


def function_for(path: Sequence[str], count: int, functions: Sequence[UserFunction]) -> UserFunction | None:
    """The function that agrees with the most parts of the call's name.

    A bare call never means a function that has a schema, so none can hide one of the warehouse's by chance.
    """
    named = [
        function
        for function in functions
        if all(a == b for a, b in zip(reversed(function.path), reversed(path), strict=False))
        and (len(path) > 1 or len(function.path) == 1)
    ]
    fitting = [function for function in named if len(function.parameters) == count]
    if not fitting:
        if in_schema := next((function for function in named if len(function.path) > 1), None):
            expected = f"{in_schema.name}({', '.join(in_schema.parameters)})"
            raise SqlError(f"{in_schema.position} defines {expected}, but this call has {count} argument(s).")
        return None
    closeness = [(min(len(function.path), len(path)), -len(function.path)) for function in fitting]
    if closeness.count(max(closeness)) > 1:
        raise SqlError(f"assay.yml defines {'.'.join(path)} in several databases. Name one in the call.")
    return fitting[closeness.index(max(closeness))]


def _called_by(
    function: UserFunction, functions: Sequence[UserFunction], syntax: Syntax
) -> list[UserFunction]:
    from assay.sql.outline.calls import calls_in
    from assay.sql.syntax.parsing import parse  # it imports sqlglot, which is slow

    parsed = parse(function.body, syntax)
    try:
        is_one = parsed.is_one_phrase
    except UnsupportedSql:
        raise function.fault("A quote or comment is not closed.") from None
    if not is_one:
        raise function.fault("It must be one expression, with matching brackets and no semicolon.")
    try:
        calls = calls_in(parsed.outline.phrase)
        return [found for call in calls if (found := function_for(call.path, len(call.arguments), functions))]
    except SqlError as error:
        raise function.fault(error.message) from None


def _callees_first(called: dict[UserFunction, list[UserFunction]]) -> tuple[UserFunction, ...]:
    from graphlib import CycleError, TopologicalSorter

    try:
        return tuple(TopologicalSorter(called).static_order())
    except CycleError as error:
        cycle: list[UserFunction] = error.args[1][::-1]
        way = " -> ".join(function.name for function in cycle)
        raise cycle[0].fault(f"It calls itself ({way}). Write it without recursion.") from None
