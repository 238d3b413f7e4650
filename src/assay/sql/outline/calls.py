"""The calls in a query or an expression, as they were written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from assay.sql.outline.elements import Phrase, split

_BEFORE_NO_CALL = ("AS", "::", "WITH", "RECURSIVE", "(", ".")  # a table's alias with its columns, or a type


@dataclass(frozen=True, slots=True)
class WrittenCall:
    path: tuple[str, ...]  # in lower case
    start: int
    name_end: int
    arguments: list[Phrase]


def calls_in(phrase: Phrase) -> Iterator[WrittenCall]:
    """In order. A keyword before a bracket, such as `in`, counts as one."""
    for at, element in enumerate(phrase):
        if element.word == "(" and at and phrase[at - 1].name:
            first = at - 1
            while first >= 2 and phrase[first - 1].word == "." and phrase[first - 2].name:
                first -= 2
            if not first or phrase[first - 1].word not in _BEFORE_NO_CALL:
                # BigQuery allows one pair of quotes around several parts.
                path = tuple(part for each in phrase[first:at:2] for part in each.name.split("."))
                yield WrittenCall(path, phrase[first].start, phrase[at - 1].end, split(element.inner, (",",)))
        yield from calls_in(element.inner)
