"""What is known of a value: when it is NULL, and how it compares with another."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeAlias

from assay.adequacy.unreachable.logic import (
    SIGNS,
    Atom,
    Formula,
    TooHard,
    Variable,
    all_of,
    any_of,
    flag,
    negated,
)

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# Texts that a cast may make equal to others, and texts that it cannot.
_SPECIAL = re.compile(r"t|f|y|n|true|false|yes|no|on|off|now|today|epoch|inf|infinity|nan|[-\da-f{}]{32,}")
_WORDS = re.compile(r"[a-z_][ -~]*")
_MOST_OUTCOMES = 400


@dataclass(frozen=True, slots=True)
class Constant:
    value: float | str | None  # true and false are 1 and 0


@dataclass(frozen=True, slots=True, eq=False)
class Unknown:
    key: Hashable  # equal keys mean equal values
    is_null: Formula
    least: int | None = None
    may_be_document: bool = True  # JSON's null is not NULL, but a cast makes it so


@dataclass(frozen=True, slots=True, eq=False)
class Either:
    condition: Formula
    then: Term
    otherwise: Term
    size: int


Term: TypeAlias = Constant | Unknown | Either
Truth: TypeAlias = tuple[Formula, Formula]  # when a condition is true, and when it is false
NULL = Constant(None)


def unknown(*key: Hashable) -> Unknown:
    return Unknown(key, flag(key, "is null"))


def either(condition: Formula, then: Term, otherwise: Term) -> Term:
    if isinstance(condition, bool):
        return then if condition else otherwise
    if (size := _size(then) + _size(otherwise)) > _MOST_OUTCOMES:
        raise TooHard
    return Either(condition, then, otherwise, size)


def _size(term: Term) -> int:
    return term.size if isinstance(term, Either) else 1


def _over(term: Term, holds: Callable[[Constant | Unknown], Formula]) -> Formula:
    if not isinstance(term, Either):
        return holds(term)
    then, otherwise = _over(term.then, holds), _over(term.otherwise, holds)
    if then is otherwise:
        return then
    return any_of(all_of(term.condition, then), all_of(negated(term.condition), otherwise))


def is_null(term: Term) -> Formula:
    return _over(term, lambda each: each.value is None if isinstance(each, Constant) else each.is_null)


def may_cast_to_null(term: Term) -> Formula:
    return any_of(is_null(term), _over(term, lambda each: isinstance(each, Unknown) and each.may_be_document))


def compared(left: Term, sign: str, right: Term, *, has_nan: bool) -> Truth:
    if _size(left) * _size(right) > _MOST_OUTCOMES:
        raise TooHard
    known = negated(any_of(is_null(left), is_null(right)))
    holds = _over(left, lambda one: _over(right, lambda other: _holds(one, sign, other, has_nan)))
    return all_of(known, holds), all_of(known, negated(holds))


def _holds(left: Constant | Unknown, sign: str, right: Constant | Unknown, has_nan: bool) -> Formula:
    if NULL in (left, right):
        return False
    if isinstance(left, Constant) and isinstance(right, Unknown):
        return _holds(right, _MIRRORED.get(sign, sign), left, has_nan)
    bound = _bound(right, sign)
    if bound is not None and isinstance(left, Unknown):
        if isinstance(bound, float):
            return Atom(Variable(left.key, left.least, has_nan), sign, bound)
        # A collation may make 'a' equal to 'A ', so only texts that differ in more exclude each other.
        exact = all_of(Atom(Variable((left.key, "text")), "=", bound), flag(left.key, right))
        return exact if sign == "=" else negated(exact)
    own = _bound(left, sign)
    if bound is not None and type(own) is type(bound) and (own != bound or left == right):
        return SIGNS[sign](own, bound)
    one, other = (each.key if isinstance(each, Unknown) else each for each in (left, right))
    if repr(one) > repr(other):
        one, other, sign = other, one, _MIRRORED.get(sign, sign)
    return Atom(Variable((one, "minus", other), may_be_nan=has_nan), sign, 0.0)


def _bound(term: Constant | Unknown, sign: str) -> float | str | None:
    if isinstance(term, Unknown) or not isinstance(term.value, str):
        return term.value if isinstance(term, Constant) else None
    text = term.value.strip().lower()
    return text if sign in ("=", "<>") and _WORDS.fullmatch(text) and not _SPECIAL.fullmatch(text) else None
