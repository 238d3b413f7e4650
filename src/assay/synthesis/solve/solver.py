"""Meets demands one after another: the hard ones, then as many of the soft ones as they allow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from random import Random
from typing import Any, NamedTuple

from assay.synthesis.solve import ways
from assay.synthesis.solve.domains import default
from assay.synthesis.solve.rules import RULES, TELLS
from assay.synthesis.solve.state import State
from assay.synthesis.solve.terms import Cell, Const, Demand, Op, Term, Want, cells_of, equal, less, walk
from assay.synthesis.solve.ways import Finder, Goal
from assay.synthesis.space.space import Space
from assay.synthesis.subject import CLOCKS

_FEW_STEPS, _MANY_STEPS = 50, 250  # for one goal
_RESTARTS = 2
_NEEDS = {
    Want.TRUE: ways.TRUE,
    Want.FALSE: ways.FALSE,
    Want.NOT_TRUE: ways.NOT_TRUE,
    Want.NULL: ways.NULL,
    Want.NOT_NULL: ways.NOT_NULL,
    Want.TELLING: ways.NOT_NULL,
    Want.SAFE: ways.SAFE,
}


class Solution(NamedTuple):
    values: dict[Cell, Any]  # a cell that is absent is NULL
    unmet: list[Demand]


class _Attempt:
    def __init__(self, space: Space, rng: Random | None) -> None:
        self.state = State(partial(default, space))
        self.finder = Finder(space, rng)
        self.watching: defaultdict[Cell, list[Goal]] = defaultdict(list)  # the goals that are met
        self.unmet: list[Demand] = []

    def add(self, goal: Goal, steps: int) -> bool:
        if (state := self.finder.first(self.state, goal, self.watching, steps)) is None:
            return False
        self.state = state
        for cell in goal.cells:
            self.watching[cell].append(goal)
        return True

    def _insist(self, goal: Goal) -> bool:
        return self.add(goal, _FEW_STEPS) or (
            _is_possible(goal, self.finder.space) and self.add(goal, _MANY_STEPS)
        )

    def meet(self, demands: Iterable[Demand]) -> _Attempt:
        for demand in demands:
            is_hard = demand.is_hard
            met = [self._insist(goal) if is_hard else self.add(goal, _FEW_STEPS) for goal in _goals(demand)]
            if not all(met):
                self.unmet.append(demand)
        return self


def solve(demands: Sequence[Demand], space: Space, rng: Random, *, is_timed: bool = False) -> Solution:
    """Where demands conflict, the earlier wins. `rng` is used only when the natural choices fail.

    Unless `is_timed`, it prefers values that do the same on any day.
    """
    hard = [each for each in demands if each.is_hard]
    best = _Attempt(space, None).meet(hard)
    for _ in range(_RESTARTS):
        if not (first := [each for each in best.unmet if all(_is_possible(g, space) for g in _goals(each))]):
            break
        attempt = _Attempt(space, rng).meet(first)
        if len(attempt.unmet) == len(first):
            break
        attempt.meet(each for each in hard if each not in first)
        best = attempt if len(attempt.unmet) < len(best.unmet) else best
    for demand in demands:
        if not demand.is_hard:
            best.meet([demand])
        if demand not in best.unmet:
            for goal in _refinements(demand, is_timed):
                best.add(goal, _FEW_STEPS)
    cells = cells_of(*(term for each in demands for term in (each.term, each.other)))
    values = {cell: value for cell in cells if (value := best.state.value(cell)) is not None}
    return Solution(values, best.unmet)


@lru_cache(maxsize=1024)
def _is_possible(goal: Goal, space: Space) -> bool:
    """By itself. The drafts of one query repeat their hopeless goals, which cost the most."""
    return _Attempt(space, None).add(goal, _MANY_STEPS)


def _goals(demand: Demand) -> Iterator[Goal]:
    term, want, other = demand.term, demand.want, demand.other
    if want in _NEEDS:
        yield from _split(term, _NEEDS[want])
    elif want in (Want.EQUAL, Want.DIFFERENT):
        yield Goal(equal(term, other), ways.TRUE if want is Want.EQUAL else ways.FALSE)
    else:
        is_below = want in (Want.BELOW, Want.JUST_BELOW)
        yield Goal(less(term, other) if is_below else less(other, term), ways.TRUE)


def _split(term: Term, need: ways.Need) -> Iterator[Goal]:
    """Small goals are cheaper to check and to mend."""
    if isinstance(term, Op) and term.name == "and" and need is ways.TRUE:
        for each in term.args:
            yield from _split(each, need)
    else:
        yield Goal(term, need)


def _refinements(demand: Demand, is_timed: bool) -> Iterator[Goal]:
    """What a demand would also like, though it is met without."""
    for goal in () if is_timed else _goals(demand):
        if isinstance(goal.term, Op) and goal.term.reads_clock:
            yield Goal(_at_last_clock(goal.term), goal.need)
    if demand.want in (Want.JUST_BELOW, Want.JUST_ABOVE):
        for seconds in (31 * 86400, 86400, 1):
            yield Goal(Op("near", demand.term, demand.other, Const(seconds)), ways.TRUE)
    elif demand.want is Want.TELLING:
        for each in walk(demand.term):
            if isinstance(each, Op) and each.cells and TELLS + each.name in RULES:
                yield Goal(Op(TELLS + each.name, *each.args), ways.TRUE)


@lru_cache(maxsize=1024)
def _at_last_clock(term: Term) -> Term:
    if not isinstance(term, Op) or not term.reads_clock:
        return term
    return Const(CLOCKS[-1]) if term.name == "now" else Op(term.name, *map(_at_last_clock, term.args))
