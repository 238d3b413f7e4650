"""Meets demands one after another: the hard ones, then as many of the soft ones as they allow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from assay.synthesis.solve import ways
from assay.synthesis.solve.domains import default
from assay.synthesis.solve.rules import RULES, TELLS
from assay.synthesis.solve.state import State
from assay.synthesis.solve.terms import Cell, Const, Demand, Op, Term, Want, cells_of, equal, less, walk
from assay.synthesis.solve.ways import Finder, Goal
from assay.synthesis.space.space import Space

_HARD_STEPS, _SOFT_STEPS = 250, 60  # for one goal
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
        self.finder.steps = steps
        if (state := next(self.finder.adding(self.state, goal, self.watching), None)) is None:
            return False
        self.state = state
        for cell in goal.cells:
            self.watching[cell].append(goal)
        return True

    def meet(self, demands: Iterable[Demand], steps: int) -> _Attempt:
        for demand in demands:
            met = [self.add(goal, steps) for goal in _goals(demand)]
            if not all(met):
                self.unmet.append(demand)
        return self


def solve(demands: Sequence[Demand], space: Space, rng: Random) -> Solution:
    """Where demands conflict, the earlier wins. `rng` is used only when the natural choices fail."""
    hard = [each for each in demands if each.is_hard]
    best = _Attempt(space, None).meet(hard, _HARD_STEPS)
    for _ in range(_RESTARTS):
        if not (first := [each for each in best.unmet if any(goal.cells for goal in _goals(each))]):
            break
        attempt = _Attempt(space, rng).meet(first, _HARD_STEPS)
        if len(attempt.unmet) == len(first):
            break
        attempt.meet((each for each in hard if each not in first), _HARD_STEPS)
        best = attempt if len(attempt.unmet) < len(best.unmet) else best
    for demand in demands:
        if not demand.is_hard:
            best.meet([demand], _SOFT_STEPS)
        if demand not in best.unmet:
            for condition in _refinements(demand):
                best.add(Goal(condition, ways.TRUE), _SOFT_STEPS)
    cells = cells_of(*(term for each in demands for term in (each.term, each.other)))
    values = {cell: value for cell in cells if (value := best.state.value(cell)) is not None}
    return Solution(values, best.unmet)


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


def _refinements(demand: Demand) -> Iterator[Term]:
    """What a demand would also like, though it is met without."""
    if demand.want in (Want.JUST_BELOW, Want.JUST_ABOVE):
        yield from (Op("near", demand.term, demand.other, Const(s)) for s in (31 * 86400, 86400, 1))
    elif demand.want is Want.TELLING:
        for each in walk(demand.term):
            if isinstance(each, Op) and each.cells and TELLS + each.name in RULES:
                yield Op(TELLS + each.name, *each.args)
