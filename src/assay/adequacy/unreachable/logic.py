"""Formulas over variables with few telling values, and whether any values make them all true."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MOST_STEPS = 20_000  # for one question


class TooHard(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Variable:
    key: Hashable
    least: int | None = None  # for a count, which is a whole number too
    may_be_nan: bool = False  # for which every comparison but <> is false


@dataclass(frozen=True, slots=True)
class Atom:
    variable: Variable
    sign: str
    bound: float | str  # text is only equal or not
    holds: bool = True


@dataclass(frozen=True, slots=True, eq=False)
class Junction:
    needs_all: bool
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Not:
    part: Junction


Formula: TypeAlias = bool | Atom | Junction | Not
_Known: TypeAlias = dict[Variable, tuple[Atom, ...]]


def flag(*key: Hashable) -> Atom:
    return Atom(Variable(key), "=", "yes")


def all_of(*parts: Formula) -> Formula:
    return _joined(True, parts)


def any_of(*parts: Formula) -> Formula:
    return _joined(False, parts)


def negated(formula: Formula) -> Formula:
    if isinstance(formula, Atom):
        return Atom(formula.variable, formula.sign, formula.bound, not formula.holds)
    if isinstance(formula, bool):
        return not formula
    return formula.part if isinstance(formula, Not) else Not(formula)


def _joined(needs_all: bool, parts: Iterable[Formula]) -> Formula:
    kept = []
    for part in parts:
        if part is (not needs_all):
            return part
        if part is not needs_all:
            kept.append(part)
    return Junction(needs_all, tuple(kept)) if len(kept) > 1 else kept[0] if kept else needs_all


def is_impossible(goal: Formula, facts: Sequence[Formula]) -> bool:
    """False also if it would take too long to tell."""
    search = _Search()
    try:
        return not search.finds(all_of(goal, *search.bearing_on(goal, facts)), {})
    except (TooHard, RecursionError):
        return False


class _Search:
    def __init__(self) -> None:
        self._steps = 0

    def bearing_on(self, goal: Formula, facts: Sequence[Formula]) -> list[Formula]:
        wanted, waiting = _variables(goal), [(fact, _variables(fact)) for fact in facts]
        chosen: list[Formula] = []
        while near := [pair for pair in waiting if pair[0] is False or not wanted.isdisjoint(pair[1])]:
            waiting = [pair for pair in waiting if pair[0] is not False and wanted.isdisjoint(pair[1])]
            chosen += [fact for fact, _ in near]
            wanted = wanted.union(*(variables for _, variables in near))
        return chosen

    def finds(self, formula: Formula, known: _Known) -> bool:
        formula = self._simplified(formula, known, True)
        if isinstance(formula, bool):
            return formula
        if forced := _forced(formula):
            return self._finds_with(forced, formula, known)
        first: Formula = formula
        while isinstance(first, Junction):
            first = first.parts[0]
        return any(self._finds_with(_forced(each), formula, known) for each in (first, negated(first)))

    def _finds_with(self, atoms: Sequence[Atom], formula: Formula, known: _Known) -> bool:
        known = dict(known)
        for atom in atoms:
            known[atom.variable] = (*known.get(atom.variable, ()), atom)
        return all(_has_a_value(known[atom.variable]) for atom in atoms) and self.finds(formula, known)

    def _simplified(self, formula: Formula, known: _Known, holds: bool) -> Formula:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooHard
        if isinstance(formula, Not):
            return self._simplified(formula.part, known, not holds)
        if isinstance(formula, Junction):
            parts = (self._simplified(part, known, holds) for part in formula.parts)
            return _joined(formula.needs_all == holds, parts)
        formula = formula if holds else negated(formula)
        if isinstance(formula, Atom) and (atoms := known.get(formula.variable)):
            if formula in atoms or not _has_a_value((*atoms, *_forced(negated(formula)))):
                return True
            return _has_a_value((*atoms, formula)) and formula
        return formula


def _forced(formula: Formula) -> list[Atom]:
    if isinstance(formula, Junction) and formula.needs_all:
        return [atom for part in formula.parts for atom in _forced(part)]
    return [formula] if isinstance(formula, Atom) else []


def _variables(formula: Formula) -> set[Variable]:
    found, seen, waiting = set(), set(), [formula]
    for each in waiting:
        if isinstance(each, Atom):
            found.add(each.variable)
        elif not isinstance(each, bool) and each not in seen:
            seen.add(each)
            waiting += each.parts if isinstance(each, Junction) else [each.part]
    return found


def _has_a_value(atoms: Sequence[Atom]) -> bool:
    """It tries each bound, and a value from each stretch around them."""
    variable = atoms[0].variable
    numbers = sorted({atom.bound for atom in atoms if not isinstance(atom.bound, str)})
    values: list[float | str]
    if not numbers:
        values = [*{atom.bound for atom in atoms}, "\0"]
    elif variable.least is not None:
        near = (math.floor(number) + step for number in (*numbers, variable.least) for step in (-1, 0, 1))
        values = [each for each in near if each >= variable.least]
    else:
        between = ((low + high) / 2 for low, high in pairwise(numbers))
        values = [-math.inf, *numbers, *between, math.inf, *[math.nan] * variable.may_be_nan]
    return any(all(SIGNS[a.sign](value, a.bound) == a.holds for a in atoms) for value in values)
