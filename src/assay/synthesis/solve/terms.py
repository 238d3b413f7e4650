"""Expressions over the cells of input rows, and what may be demanded of them.

A term is the same in every dialect. It is immutable, so that terms share their parts and can be keys.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, TypeAlias


class Cell(NamedTuple):
    table: str  # as the space names it
    row: int  # any number that tells the table's rows apart; a lower one gets earlier plain values
    column: str


@dataclass(frozen=True, slots=True)
class Const:
    value: Any  # hashable; None is NULL


class Op:
    """An operator or a function. One whose name has no rule is opaque: equal inputs give equal outputs."""

    __slots__ = ("_hash", "args", "cells", "name", "reads_clock")

    def __init__(self, name: str, *args: Term) -> None:
        self.name = name
        self.args = args
        self.cells: frozenset[Cell] = _NO_CELLS.union(*map(cells_in, args))
        self.reads_clock: bool = name == "now" or any(type(each) is Op and each.reads_clock for each in args)
        self._hash = hash((name, args))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Op) or self._hash != other._hash:
            return False
        return self.name == other.name and self.args == other.args

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.args))})"


Term: TypeAlias = Cell | Const | Op

_NO_CELLS: frozenset[Cell] = frozenset()
NULL = Const(None)  # also each column of the unmatched side of a join
TRUE = Const(True)
FALSE = Const(False)


class Want(Enum):
    TRUE = "true"
    FALSE = "false"
    NOT_TRUE = "false or null"
    NULL = "null"
    NOT_NULL = "not null"
    SAFE = "raises no error"
    # The rest compare the term with `Demand.other`, and neither may be NULL.
    EQUAL = "equal to"
    DIFFERENT = "different from"
    BELOW = "below"
    ABOVE = "above"
    JUST_BELOW = "just below"
    JUST_ABOVE = "just above"
    # Not NULL, and such that its functions matter: mixed case for `lower`, a fraction for `round`.
    TELLING = "telling"


@dataclass(frozen=True, slots=True)
class Demand:
    term: Term
    want: Want = Want.TRUE
    other: Term = NULL
    is_hard: bool = True  # a soft one is met if the hard ones and the earlier soft ones allow it


def all_of(conditions: Iterable[Term]) -> Term:
    return Op("and", *conditions)


def any_of(conditions: Iterable[Term]) -> Term:
    return Op("or", *conditions)


def negated(condition: Term) -> Term:
    return Op("not", condition)


def is_true(condition: Term) -> Term:
    """Never NULL."""
    return Op("is_true", condition)


def is_null(term: Term) -> Term:
    return Op("is_null", term)


def equal(left: Term, right: Term) -> Term:
    return Op("=", left, right)


def less(left: Term, right: Term) -> Term:
    return Op("<", left, right)


def same(left: Term, right: Term) -> Term:
    """Equal or both NULL, as the keys of a group are."""
    return Op("same", left, right)


def choice(condition: Term, then: Term, otherwise: Term = NULL) -> Term:
    return Op("case", condition, then, otherwise)


def part_of(whole: Term, key: str | int) -> Term:
    """A field of a struct or a document, or the element of an array at a place counted from 0."""
    return Op("part", whole, Const(key))


def size_of(array: Term) -> Term:
    return Op("size", array)


def cells_in(term: Term) -> frozenset[Cell]:
    if isinstance(term, Op):
        return term.cells
    return frozenset((term,)) if isinstance(term, Cell) else _NO_CELLS


def cells_of(*terms: Term) -> Iterator[Cell]:
    """Each once, from left to right."""
    return (term for term in walk(*terms) if isinstance(term, Cell))


def walk(*terms: Term) -> Iterator[Term]:
    seen: set[Term] = set()
    waiting = list(reversed(terms))
    while waiting:
        if (term := waiting.pop()) not in seen:
            seen.add(term)
            yield term
            if isinstance(term, Op):
                waiting += reversed(term.args)
