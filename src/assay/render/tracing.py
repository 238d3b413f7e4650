"""Text that remembers which part of a template wrote it.

The marks travel with the text, so they survive set blocks and the body of a call block. Any operation
on the text gives a plain string, which then belongs to the line that prints it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from jinja2 import Environment, nodes
from jinja2.lexer import TOKEN_DATA, Token, TokenStream

from assay.templating.environment import DbtParser

# Where a stretch starts, its line (None in a macro's output, until a model prints that) and its offset.
Mark: TypeAlias = tuple[int, int | None, int | None]

_UNMARKED: Sequence[Mark] = ((0, None, None),)
ARM = "assay arm"


class Arm(NamedTuple):
    """One way through a Jinja `if`. An `else` counts whether it is written or not."""

    line: int
    test_line: int
    is_true: bool


class Traced(str):
    _marks: Sequence[Mark]

    def __str__(self) -> str:
        return self


def marks_of(text: str) -> Sequence[Mark]:
    return text._marks if type(text) is Traced else _UNMARKED


def _traced(text: str, marks: Sequence[Mark]) -> Traced:
    traced = Traced(text)
    traced._marks = marks
    return traced


def written_at(line: int, offset: int | None, value: Any) -> Traced:
    text = str(value)
    if type(text) is not Traced:
        return _traced(text, ((0, line, offset),))
    return _traced(text, [(start, own or line, at) for start, own, at in text._marks])


def join(pieces: Sequence[str]) -> str:
    text = "".join(pieces)
    if Traced not in map(type, pieces):
        return text
    marks: list[Mark] = []
    length = 0
    for piece in pieces:
        if piece:
            marks += [(length + start, line, offset) for start, line, offset in marks_of(piece)]
            length += len(piece)
    return _traced(text, marks)


class ArmParser(DbtParser):
    """Numbers the arms of `if`."""

    def __init__(self, environment: Environment, source: str) -> None:
        super().__init__(environment, source)
        self.arms: list[Arm] = []
        self._else_lines: dict[int, int] = {}  # by the id of the body

    def parse_if(self) -> nodes.If:
        node = super().parse_if()
        tested = [node, *node.elif_]
        for part in tested:
            part.body.insert(0, self._arm(Arm(part.lineno, part.lineno, is_true=True)))
        last = tested[-1].lineno
        node.else_.insert(0, self._arm(Arm(self._else_lines.get(id(node.else_), last), last, is_true=False)))
        return node

    def parse_statements(self, end_tokens: tuple[str, ...], drop_needle: bool = False) -> list[nodes.Node]:
        line = self.stream.current.lineno
        body = super().parse_statements(end_tokens, drop_needle)
        if end_tokens == ("name:endif",):
            self._else_lines[id(body)] = line
        return body

    def _arm(self, arm: Arm) -> nodes.Node:
        """A statement that does nothing, which the generator turns into a note that the arm was taken."""
        self.arms.append(arm)
        return nodes.ExprStmt(nodes.Const((ARM, len(self.arms) - 1)), lineno=arm.line)


class TracingParser(ArmParser):
    """Marks the template's own text with its offset, and knows snapshot blocks."""

    def __init__(self, environment: Environment, source: str) -> None:
        super().__init__(environment, "")
        self.stream = TokenStream(_located_tokens(environment, source), None, None)
        self.snapshots: dict[str, list[nodes.Node]] = {}

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        if not self.stream.skip_if("name:snapshot"):
            return super().parse_statement()
        name = self.stream.expect("name").value
        self.snapshots[name] = self.parse_statements(("name:endsnapshot",), drop_needle=True)
        return self.snapshots[name]


def _located_tokens(environment: Environment, source: str) -> Iterator[Token]:
    start = 0

    def raw_tokens() -> Iterator[tuple[int, str, str]]:
        nonlocal start
        end = 0
        for token in environment.lexer.tokeniter(source, None):
            # Only the white space that `{%-` trims lies between one token and the next.
            start = source.index(token[2], end)
            end = start + len(token[2])
            yield token

    for token in environment.lexer.wrap(raw_tokens()):
        if token.type == TOKEN_DATA:
            yield Token(token.lineno, TOKEN_DATA, written_at(token.lineno, start, token.value))
        else:
            yield token
