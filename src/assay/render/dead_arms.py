"""Proves that no run takes an arm of a Jinja `if`, because its test reads only the template's constants."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from assay.render.tracing import ARM

_Known: TypeAlias = dict[str, Any]
_UNKNOWN = object()
_IMMUTABLE = (str, int, float, type(None))


def dead_arms(tree: nodes.Template) -> set[int]:
    """Their numbers. The tree is a `TracingParser`'s, and is used up."""
    if tree.find(nodes.Macro):  # it may change a list wherever it is called
        return set()
    return set(_dead(tree.body, {}))


def _dead(body: Iterable[nodes.Node], known: _Known) -> Iterator[int]:
    for statement in body:
        before = dict(known)
        _forget(statement, known)
        if isinstance(statement, nodes.If):
            yield from _dead_in_if(statement, before)
        elif isinstance(statement, nodes.For):
            yield from _dead(statement.body, dict(known))
        elif isinstance(statement, nodes.Assign) and isinstance(statement.target, nodes.Name):
            value = _value(statement.node, known)
            known.update({} if value is _UNKNOWN else {statement.target.name: value})


def _dead_in_if(statement: nodes.If, known: _Known) -> Iterator[int]:
    is_taken = False
    for part in (statement, *statement.elif_):
        value = False if is_taken else _value(part.test, known)
        if value is _UNKNOWN:
            known = {name: each for name, each in known.items() if isinstance(each, _IMMUTABLE)}
        yield from _dead(part.body, dict(known)) if value else _arms_in(part.body)
        is_taken |= value is not _UNKNOWN and bool(value)
    yield from _arms_in(statement.else_) if is_taken else _dead(statement.else_, known)


def _forget(statement: nodes.Node, known: _Known) -> None:
    """What it sets, and each list or dict that it could change or hand on."""
    for name in statement.find_all(nodes.Name):
        if name.ctx != "load" or not isinstance(known.get(name.name), _IMMUTABLE):
            known.pop(name.name, None)


def _arms_in(body: Iterable[nodes.Node]) -> Iterator[int]:
    for constant in (each for statement in body for each in statement.find_all(nodes.Const)):
        if isinstance(constant.value, tuple) and constant.value[:1] == (ARM,):
            yield constant.value[1]


def _value(expression: nodes.Node, known: _Known) -> Any:
    try:
        return _Constants(known).visit(expression).as_const()
    except nodes.Impossible:
        return _UNKNOWN


class _Constants(NodeTransformer):
    def __init__(self, known: _Known) -> None:
        self._known = known

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if node.name not in self._known:
            return node
        return nodes.Const(self._known[node.name], environment=node.environment)
