"""Finds changes to cells that give a term a value which is needed.

A need is a test and some guesses. It is pushed down through each function to one operand, as far as a cell.
When such a change breaks a goal that was met, that goal is mended in turn, without breaking those before it.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from random import Random
from typing import Any, NamedTuple, TypeAlias, TypeVar

from assay.synthesis.solve.domains import fitting, plain_values
from assay.synthesis.solve.rules import RULES, TELLS, applied, guessed, rule
from assay.synthesis.solve.state import State
from assay.synthesis.solve.terms import Cell, Const, Op, Term, cells_in, equal, same
from assay.synthesis.solve.values import ERROR, Unknown, number
from assay.synthesis.space.space import Space

T = TypeVar("T")
_WAYS = 10  # that are tried for one goal
_STEPS_PER_ADDEND = 60
_MOST_IN_VAIN, _LAST_STEPS = 5_000, 6
_FEW_ADDENDS = 4  # a longer sum has too many choices to try one by one
_GUESSES = 40  # that are tried for one cell


class Need(NamedTuple):
    test: Callable[[Any], bool]
    guesses: Callable[[], Iterable[Any]] = tuple


def _truth(*allowed: bool | None) -> Need:
    def test(value: Any) -> bool:
        if value is ERROR or isinstance(value, Unknown):
            return value is not ERROR
        return (value if value is None else bool(value)) in allowed

    return Need(test, lambda: allowed)


TRUE, FALSE, NOT_TRUE, NOT_FALSE = _truth(True), _truth(False), _truth(False, None), _truth(True, None)
NULL = Need(lambda value: value is None, lambda: (None,))
NOT_NULL = Need(lambda value: value is not None and value is not ERROR)
SAFE = Need(lambda value: value is not ERROR)


class Goal(NamedTuple):
    term: Term
    need: Need

    @property
    def cells(self) -> frozenset[Cell]:
        return cells_in(self.term)

    def is_met(self, state: State) -> bool:
        return self.need.test(state.value(self.term))


Watching: TypeAlias = Mapping[Cell, Sequence[Goal]]  # the goals that rest on each cell

rule("count", lambda *conditions: sum(map(bool, conditions)), is_strict=False)


class Finder:
    def __init__(self, space: Space, rng: Random | None) -> None:
        self.space = space
        self._climbed: set[Op] = set()  # sums that have been given steps of their own
        self._steps = 0  # that are left
        self._in_vain = 0  # steps and checks of other goals, for goals that were then not met
        self._checks = 0
        self.rng = rng  # without one, choices are taken in their natural order

    def first(self, state: State, goal: Goal, met: Watching, steps: int) -> State | None:
        """After much work in vain, as on a long run of rows that cannot be, it tries only the easy ways."""
        steps = steps if self._in_vain < _MOST_IN_VAIN else min(steps, _LAST_STEPS)
        self._steps, self._checks, self._climbed = steps, 0, set()
        found = next(self._adding(state, goal, met), None)
        self._in_vain += 0 if found else steps - self._steps + self._checks
        return found

    def _adding(self, state: State, goal: Goal, met: Watching) -> Iterator[State]:
        """States that meet the goal, and still meet the others."""
        return iter((state,)) if goal.is_met(state) else self._mending(state, [goal], [], met)

    def _mending(self, state: State, broken: list[Goal], kept: list[Goal], met: Watching) -> Iterator[State]:
        goal, postponed = broken[0], []
        for way in islice(self._ways(state, goal.term, goal.need), _WAYS):
            if not all(each.is_met(way) for each in kept):
                continue
            touched = (each for cell in way.changes[len(state.changes) :] for each in met.get(cell, ()))
            checked = dict.fromkeys([*broken[1:], *touched])
            self._checks += len(checked)
            left = [each for each in checked if not each.is_met(way)]
            if not left:
                yield way
            else:
                postponed.append((way, left))
        postponed.sort(key=lambda each: len(each[1]))
        yield from _in_turn(self._mending(way, left, [*kept, goal], met) for way, left in postponed)

    def _all(self, state: State, goals: Sequence[Goal], done: int = 0) -> Iterator[State]:
        while done < len(goals) and goals[done].is_met(state):
            done += 1
        if done == len(goals):
            yield state
            return
        met: dict[Cell, list[Goal]] = {}
        for goal in goals[:done]:
            for cell in goal.cells:
                met.setdefault(cell, []).append(goal)
        for way in islice(self._adding(state, goals[done], met), 3):
            yield from self._all(way, goals, done + 1)

    def _ways(self, state: State, term: Term, need: Need) -> Iterator[State]:
        if need.test(state.value(term)):
            yield state
            return
        self._steps -= 1
        if self._steps < 0:
            return
        if isinstance(term, Cell):
            yield from self._of_cell(state, term, need)
        elif isinstance(term, Op) and term.cells:
            for way in _in_turn(self._choices(state, term, need)):
                if need.test(way.value(term)):
                    yield way
                elif (steps := self._steps - 1) < 0:
                    return
                else:
                    self._steps = steps

    def _of_cell(self, state: State, cell: Cell, need: Need) -> Iterator[State]:
        field = self.space.field(cell.table, cell.column)
        guesses = fitting(field, islice(need.guesses(), _GUESSES))
        plain = plain_values(self.space, cell)
        is_built_up = isinstance(state.value(cell), dict | list)  # a plain value would undo that
        tried: list[Any] = []
        sources = [guesses, plain] if is_built_up else [islice(plain, 2), guesses, plain]
        for value in chain(*sources, [] if field.not_null else [None]):
            if value not in tried:
                tried.append(value)
                if need.test(value):
                    yield state.with_value(cell, value)

    def _choices(self, state: State, term: Op, need: Need) -> Iterator[Iterator[State]]:
        if term.name in ("and", "or", "case", "count"):
            plans = {"case": _arms, "count": _counts}.get(term.name, _connections)(term, need)
            yield from (self._all(state, goals) for goals in self._shuffled(plans))
            return
        found = RULES.get(term.name)
        if (not found or found.is_strict) and any(
            not cells_in(a) and state.value(a) is None for a in term.args
        ):
            return
        if len(addends := _addends(term)) > 2 and (target := _number_for(need)) is not None:
            yield self._climbing(state, term, addends, need, target)
            share = [Goal(equal(each, Const(target // len(addends))), TRUE) for each in addends]
            for even in islice(self._all(state, share), 1):
                yield self._climbing(even, term, addends, need, target)
            if len(addends) > _FEW_ADDENDS:
                return
        if term.name in ("=", "same") and need.test(True) and (pairs := _matching_parts(*term.args)):
            yield self._all(state, [Goal(each, TRUE) for each in pairs])
        places = [at for at, each in enumerate(term.args) if cells_in(each)]
        # An operand that has no value yet is the cheapest to change, and then the one that came last.
        places.sort(key=lambda at: (state.value(term.args[at]) is not None, -at))
        yield from (self._through(state, term, at, need) for at in self._shuffled(places))
        if len(places) > 1:
            yield self._through_several(state, term, places, need)

    def _through(self, state: State, term: Op, at: int, need: Need) -> Iterator[State]:
        """By a change to one operand, once the others have values."""
        found = RULES.get(term.name)
        ready = NOT_NULL if (found is None or found.is_strict) and not need.test(None) else SAFE
        rest = [Goal(each, ready) for each in (*term.args[:at], *term.args[at + 1 :])]
        for start in islice(self._all(state, rest), 2):
            yield from self._ways(start, term.args[at], _passed_down(start, term, at, need))

    def _through_several(self, state: State, term: Op, places: list[int], need: Need) -> Iterator[State]:
        """For when no one operand can do it, as in `max(a, b) < 1` or `a + b is null`."""
        if term.name in ("min", "max", "least", "greatest", "sum", "avg"):
            yield from self._all(state, [Goal(term.args[at], need) for at in places])
        for at in places:
            now = state.value(term.args[at])
            guesses = _passed_down(state, term, at, need).guesses
            changed = Need(lambda value, now=now: NOT_NULL.test(value) and value != now, guesses)  # type: ignore[misc]
            for start in islice(self._ways(state, term.args[at], changed), 4):
                for other in places[:3]:
                    if other != at:
                        yield from islice(self._through(start, term, other, need), 1)

    def _climbing(
        self, state: State, term: Op, addends: list[Term], need: Need, target: Any
    ) -> Iterator[State]:
        """Brings a long sum, such as a score, nearer to the target with each addend in turn."""
        self._steps += _STEPS_PER_ADDEND * len(addends) * (self._steps > 0 and term not in self._climbed)
        self._climbed.add(term)
        state = next(self._all(state, [Goal(each, NOT_NULL) for each in addends]), state)

        def gap(total: Any) -> Any:
            return 0 if need.test(total) else abs(number(total) - target) if _is_number(total) else math.inf

        for each in self._shuffled(addends[::-1]):
            if (now := gap(state.value(term))) in (0, math.inf):
                break
            rest = number(state.value(term)) - number(state.value(each) or 0)
            nearer = Need(
                lambda value, rest=rest, now=now: _is_number(value) and gap(rest + number(value)) < now,  # type: ignore[misc]
                partial(list, [target - rest]),
            )
            found = islice(self._ways(state, each, nearer), 4)
            state = min([state, *found], key=lambda way: gap(way.value(term)))
        yield state

    def _shuffled(self, choices: Iterable[T]) -> Iterable[T]:
        return self.rng.sample(listed := list(choices), len(listed)) if self.rng else choices


def _passed_down(state: State, term: Op, at: int, need: Need) -> Need:
    """What the need of a function asks of one operand, while the others stay as they are."""
    operands = [state.value(each) for each in term.args]
    found = RULES.get(term.name)

    def test(value: Any) -> bool:
        return need.test(applied(term.name, [*operands[:at], value, *operands[at + 1 :]]))

    def guesses() -> Iterator[Any]:
        if found is None:
            return
        known = [None if each is ERROR else each for each in operands]
        usual = guessed(found.usual, min(cell.row for cell in term.cells), *known) if found.usual else ()
        for wanted in chain(need.guesses(), usual):
            if wanted is not None or term.name in ("part", "field"):
                yield from found.guesses(wanted, at, known)
        if at == 0 and (
            tells := RULES.get(TELLS + term.name)
        ):  # such as 'Paid', if `lower` is to give 'paid'
            for wanted in islice(need.guesses(), 2):
                yield from tells.guesses(True, 0, [wanted, *known[1:]])

    return Need(test, guesses)


def _connections(term: Op, need: Need) -> Iterator[list[Goal]]:
    decisive = term.name == "or"
    deciding, yielding, undecided = (TRUE, FALSE, NOT_TRUE) if decisive else (FALSE, TRUE, NOT_FALSE)
    if need.test(not decisive):
        yield [Goal(each, yielding) for each in term.args]
    if need.test(decisive):
        yield from ([Goal(each, deciding)] for each in term.args)
    if need.test(None):
        rest = [Goal(each, undecided) for each in term.args]
        yield from [rest] if need.test(not decisive) else ([Goal(each, NULL), *rest] for each in term.args)


def _arms(term: Op, need: Need) -> Iterator[list[Goal]]:
    passed: list[Goal] = []
    for condition, result in zip(term.args[:-1:2], term.args[1::2], strict=True):
        yield [Goal(result, need), Goal(condition, TRUE), *passed]
        passed.append(Goal(condition, NOT_TRUE))
    yield [Goal(term.args[-1], need), *passed]


def _counts(term: Op, need: Need) -> Iterator[list[Goal]]:
    for count in range(len(term.args), -1, -1):
        if need.test(count):
            for conditions in (term.args, term.args[::-1]):
                yield [Goal(each, TRUE if at < count else NOT_TRUE) for at, each in enumerate(conditions)]


def _addends(term: Term) -> list[Term]:
    if isinstance(term, Op) and term.name in ("+", "sum"):
        return [each for operand in term.args for each in _addends(operand)]
    return [term] if cells_in(term) else []


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal)


def _number_for(need: Need) -> Any:
    return next(
        (number(each) for each in islice(need.guesses(), 9) if _is_number(each) and need.test(each)), None
    )


def _matching_parts(left: Term, right: Term) -> list[Term]:
    """Conditions that make two calls of one function equal, whatever it does."""
    if not (isinstance(left, Op) and isinstance(right, Op)):
        return []
    if left.name != right.name or len(left.args) != len(right.args):
        return []
    found = RULES.get(left.name)
    compare = equal if left.name != "case" and (found is None or found.is_strict) else same
    return [
        compare(one, other)
        for one, other in zip(left.args, right.args, strict=True)
        if cells_in(one) or one != other
    ]


def _in_turn(sources: Iterable[Iterator[T]]) -> Iterator[T]:
    """The first of each, then the second of each, so that no one choice uses up the tries."""
    waiting: deque[Iterator[T]] = deque()
    for source in sources:
        for first in islice(source, 1):
            yield first
            waiting.append(source)
    while waiting:
        for following in islice(source := waiting.popleft(), 1):
            yield following
            waiting.append(source)
