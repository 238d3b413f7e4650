"""What each source() and ref() in a project may name, also in branches that this parse did not take."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from jinja2 import nodes

from assay.core.errors import Position
from assay.edit.name_values import ANY, NameValues, Value, Values, argument, called_name, name_of, stores
from assay.edit.templates import Scope, Templates
from assay.templating.tokens import jinja_tags

# These pass on the names that they are given. So their calls are read, and their bodies are not.
_SOURCE_FUNCTIONS = ("source", "include_source", "mock_source")
_REF_FUNCTIONS = ("ref", "custom_ref", "include_ref", "include", "mock_ref")
_OUR_PACKAGES = ("assay", "dbt_unit_testing")
_CONTEXTS = ("builtins", "context", "dbt")
_PLAIN_CALL = re.compile(r"""\b(?:source|ref)\(\s*(['"])(\w+)\1\s*(?:,\s*(['"])(\w+)\3\s*)?\)""")


@dataclass(frozen=True)
class SourceUse:
    position: Position
    sources: Values
    tables: Values

    @property
    def is_open(self) -> bool:
        """True if nothing is known of either name."""
        return all(any(value.is_open for value in values) for values in (self.sources, self.tables))

    def may_name(self, source: str | None, table: str) -> bool:
        return any(v.may_be(source or "") for v in self.sources) and any(v.may_be(table) for v in self.tables)


def source_uses(templates: Templates, matters: Callable[[SourceUse], bool] = bool) -> Iterator[SourceUse]:
    """Reading a macro's callers is slow, so a call is left out if it would not matter whatever they pass."""
    values, rough = NameValues(templates, by_hand=ANY), NameValues(templates, None)
    for function in _SOURCE_FUNCTIONS:
        for path in templates.mentioning(function):
            if (plain := _plain_calls(templates, path, function)) is not None:
                for position, names in plain:
                    yield SourceUse(position, frozenset({Value(names[0])}), frozenset({Value(names[-1])}))
                continue
            for scope, node, call in _uses(templates, values, path, function):
                given = (
                    call and argument(call, 0, "source_name", "schema"),
                    call and (argument(call, 1, "table_name", "model") or argument(call, 1, "source")),
                )
                position = scope.position_of(node)
                if not matters(SourceUse(position, *(rough.of(scope, each) for each in given))):
                    continue
                use = SourceUse(position, *(values.of(scope, each) for each in given))
                if not (use.is_open and scope.name in _SOURCE_FUNCTIONS):
                    yield use
    for path in filter(lambda path: "graph" in templates.texts[path], templates.mentioning("sources")):
        for scope in templates.scopes(path, "graph") if not _is_ours(templates, path) else ():
            for node in filter(_is_graph_sources, scope.body):
                if values.is_used(scope):
                    yield SourceUse(scope.position_of(node), ANY, ANY)


def ref_uses(templates: Templates) -> Iterator[tuple[Position, Value]]:
    """Leaves out the project's own plain calls, which a rename rewrites."""
    values = NameValues(templates, by_hand=frozenset())
    for function in _REF_FUNCTIONS:
        for path in templates.mentioning(function):
            if (plain := _plain_calls(templates, path, function)) is not None:
                foreign = () if templates.is_own(path) else plain
                yield from ((position, Value(names[-1])) for position, names in foreign)
                continue
            for scope, node, call in _uses(templates, values, path, function):
                is_two_part = call and function == "ref" and len(call.args) > 1
                name = call and argument(call, 1 if is_two_part else 0, "model", "model_name", "source")
                if isinstance(name, nodes.Const) and templates.is_own(path):
                    continue
                is_built = scope.name == "ref" and isinstance(name, (nodes.Concat, nodes.Add))
                if is_built or scope.name not in _REF_FUNCTIONS:
                    found = values.of(scope, None if call and call.dyn_args else name)
                    yield from ((scope.position_of(node), value) for value in found)


def _plain_calls(templates: Templates, path: str, function: str) -> list[tuple[Position, list[str]]] | None:
    """Most models only have calls on literals, and need no parse. None for any other file."""
    text, found = templates.texts[path], []
    if _is_ours(templates, path):
        return []
    if not path.endswith(".sql"):
        return None
    word, may_be_unused = re.compile(rf"\b{function}\b"), "macro" in text and not templates.is_own(path)
    for tag in jinja_tags(text, up_to=function):
        if word.search(tag.text if may_be_unused else _PLAIN_CALL.sub("", tag.text)):
            return None
        position = Position(path, text.count("\n", 0, tag.start) + 1)
        calls = (call for call in _PLAIN_CALL.finditer(tag.text) if call[0].startswith(function))
        found += [(position, [name for name in call.group(2, 4) if name]) for call in calls]
    return found


def _uses(
    templates: Templates, values: NameValues, path: str, function: str
) -> Iterator[tuple[Scope, nodes.Node, nodes.Call | None]]:
    """There is no call where the function is handed on, as in `{% set read = builtins.source %}`."""
    for scope in templates.scopes(path, function):
        if scope.hides_call(function):
            yield scope, nodes.Const(None, lineno=1), None
        calls = [
            node for node in scope.body if isinstance(node, nodes.Call) and called_name(node) == function
        ]
        called = {id(call.node) for call in calls}
        # Something whose fields are read is no function.
        called |= {id(node.node) for node in scope.body if isinstance(node, (nodes.Getattr, nodes.Getitem))}
        named = (node for node in scope.body if name_of(node) == function and id(node) not in called)
        handed_on = [node for node in named if _is_dbts(scope, node)]
        if (calls or handed_on) and values.is_used(scope):
            yield from ((scope, call, call) for call in calls)
            yield from ((scope, node, None) for node in handed_on)


def _is_dbts(scope: Scope, node: nodes.Node) -> bool:
    if isinstance(node, (nodes.Getattr, nodes.Getitem)):
        return name_of(node.node) in _CONTEXTS
    return not stores(scope, name_of(node) or "")


def _is_graph_sources(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr) and node.node.attr == "get":
        key = argument(node, 0)
        return name_of(node.node.node) == "graph" and getattr(key, "value", "sources") == "sources"
    is_field = isinstance(node, (nodes.Getattr, nodes.Getitem)) and name_of(node.node) == "graph"
    return is_field and name_of(node) in ("sources", None)


def _is_ours(templates: Templates, path: str) -> bool:
    return templates.packages[path] in _OUR_PACKAGES and not templates.is_own(path)
