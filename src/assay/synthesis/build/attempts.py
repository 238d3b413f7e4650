"""Drafts an example, solves it, and revises the choices behind the demands that were not met."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple, TypeAlias

from sqlglot import exp

from assay.engine.values import Value
from assay.synthesis.build.aim import Aim, AimKind
from assay.synthesis.build.choices import About, Choice, Choices
from assay.synthesis.build.draft import Causes, Draft, Need, Row, World
from assay.synthesis.build.guards import bring_out, bring_to_limit, comparison_around, show_match
from assay.synthesis.build.layout import Layout, Step
from assay.synthesis.build.pairs import shown_of
from assay.synthesis.build.select import SelectRow
from assay.synthesis.build.walk import row_of
from assay.synthesis.solve.solver import solve
from assay.synthesis.solve.terms import Cell, Demand, Op, Term, Want, cells_of, is_true, same
from assay.synthesis.space.example import Example

_MOST_REVISIONS, _MOST_FAILURES = 10, 5
_OF_JOINS = (AimKind.MATCHED, AimKind.UNMATCHED, AimKind.NEAR_MISS, AimKind.FAN_OUT)
_Rows: TypeAlias = dict[str, list[dict[str, Value]]]


class _Attempt(NamedTuple):
    choices: Choices
    rows: _Rows
    unmet: list[Causes]


def example_for(aim: Aim, rng: Random, first_row: int) -> Example:
    layout, shown = aim.layout, aim.situation.shown
    if isinstance(shown, exp.Expr):
        clauses = layout.clauses(aim.query)
        shown = clauses.items.get(id(clauses.top_of[id(shown)]))
    route = layout.route(aim.query, shown) or layout.route(aim.query)
    steps = route.steps if route else ()
    # What it takes to get any row along the route is found once, and in the same way whichever aim asks.
    if (way := tuple(id(step.via) for step in steps)) not in layout.learned:
        plain = _revised(layout, None, [step._replace(use=None) for step in steps], {}, 0, Random(0), 0)
        layout.learned[way] = plain.choices, len(plain.unmet)
    best = _revised(layout, aim, steps, *layout.learned[way], rng, first_row)
    return layout.space.repaired(Example(best.rows), first_row)


def _revised(
    layout: Layout,
    aim: Aim | None,
    steps: Sequence[Step],
    choices: Choices,
    tolerated: int,
    rng: Random,
    first_row: int,
) -> _Attempt:
    best = current = _attempt(layout, aim, steps, choices, rng, first_row)
    tried: set[tuple[Choice, int]] = set()
    failures = 0
    for _ in range(_MOST_REVISIONS):
        if (
            len(best.unmet) <= tolerated
            or failures == _MOST_FAILURES
            or not (changes := _changes(current, tried))
        ):
            break
        tried.update(changes.items())
        attempt = _attempt(layout, aim, steps, current.choices | changes, rng, first_row)
        if len(attempt.unmet) < len(best.unmet):
            best = current = attempt
        elif len(attempt.unmet) == len(best.unmet) and _of_twins(attempt) - _of_twins(current):
            current = attempt  # a second row did not help as it is, but it can be made in other ways
        else:
            failures += 1
    return best


def _of_twins(attempt: _Attempt) -> set[Choice]:
    causes = (each for causes in attempt.unmet for each in causes)
    return {each for each in causes if isinstance(each, Choice) and each.about is About.TWIN}


def _changes(attempt: _Attempt, tried: set[tuple[Choice, int]]) -> Choices:
    """The likeliest one, or all of its kind where each serves a demand of its own."""
    options = (min(_options(attempt, causes, tried), key=_cost, default=None) for causes in attempt.unmet)
    if not (firsts := list(filter(None, options))):
        return {}
    choice, option = min(firsts, key=_cost)
    if choice.about is not About.SHARING:
        return {choice: option}
    return {each: option for each, option in firsts if each.about is About.SHARING}


def _cost(change: tuple[Choice, int]) -> tuple[int, About]:
    choice, option = change
    return max(option - (choice.about is About.SIZE), 1), choice.about


def _options(
    attempt: _Attempt, causes: Causes, tried: set[tuple[Choice, int]]
) -> Iterator[tuple[Choice, int]]:
    for choice in causes:
        if isinstance(choice, Choice):
            others = (each for each in range(choice.options) if each != attempt.choices.get(choice, 0))
            if (option := next((each for each in others if (choice, each) not in tried), None)) is not None:
                yield choice, option


def _attempt(
    layout: Layout, aim: Aim | None, steps: Sequence[Step], choices: Choices, rng: Random, first_row: int
) -> _Attempt:
    arranged: list[Row] = []
    followed: list[tuple[SelectRow, exp.Expr]] = []

    selects: list[SelectRow] = []

    def arrange(row: Row) -> None:
        selects.extend([row] if isinstance(row, SelectRow) else ())
        if row.world != World():
            return
        if isinstance(row, SelectRow) and row.step and row.step.use is not None:
            followed.append((row, row.step.use))
            if joined := row.clauses.join_around(row.step.use):  # it decides nothing without a row to test
                row.present[id(joined.node)] = True
        if aim and row.node is aim.query and not arranged:
            arranged.append(row)
            aim.situation.arrange(row)
            if isinstance(row, SelectRow) and aim.kind in _OF_JOINS:
                show_match(row, aim.situation.shown)

    draft = Draft(layout, choices, {id(step.reader): step for step in steps}, arrange, first_row)
    assert layout.root is not None
    row_of(draft, layout.root, World())
    for row, use in reversed(followed):
        if aim and aim.kind in (AimKind.ARM, AimKind.VALUE):  # between them, they try both directions
            bring_to_limit(row, use, is_rising=aim.kind is AimKind.ARM)
        bring_out(row, use)
        if draft.contrast and (test := comparison_around(row.clauses, use)):
            row.want(test)  # which is then to come out the other way with the mistaken value
        if joined := row.clauses.join_around(use):
            show_match(row, shown_of(layout, row.clauses, joined))
    _avoid_errors(draft, list(selects))
    for forbid in list(draft.deferred):
        forbid()
    demands = sorted(draft.demands, key=lambda each: each[0])
    causes: dict[Demand, Causes] = {}
    for _, demand, own in demands:
        key = _contrasted(demand, *draft.contrast) if draft.contrast else demand
        causes[key] = causes.get(key, {}) | own
    solution = solve([*causes, *_likeness(draft)], layout.space, rng, is_timed=layout.is_timed)
    rows = _rows_of(draft, solution.values)
    return _Attempt(choices, rows, [causes[each] for each in solution.unmet if each.is_hard])


def _rows_of(draft: Draft, values: Mapping[Cell, Value]) -> _Rows:
    rows: _Rows = {}
    for slot, _ in draft.numbers:
        if isinstance(slot.name, str):
            rows.setdefault(slot.name, []).append({})
    for cell, value in values.items():
        if (at := cell.row - draft.first_row) < len(rows.get(cell.table, ())):
            rows[cell.table][at][cell.column] = value
    space = draft.layout.space
    for name, own in rows.items():
        # Where some row must have a value in a column, it cannot be one that is meant to have NULL there.
        lacking = [column for column in space.tables[name].named if not any(column in row for row in own)]
        if lacking:
            hard = (each.term for need, each, _ in draft.demands if need is Need.HARD)
            meant = {cell.column for cell in cells_of(*hard) if cell.table == name}
            spare = {c: space.plain(name, c, draft.first_row + len(own)) for c in lacking if c in meant}
            own += [spare] if spare else []
    return rows


def _contrasted(demand: Demand, term: Term, other: Term) -> Demand:
    """A condition that reads the term is to come out the other way with `other` in its place."""
    done = {term: other}

    def replaced(each: Term) -> Term:
        if each not in done:
            done[each] = Op(each.name, *map(replaced, each.args)) if isinstance(each, Op) else each
        return done[each]

    if not demand.is_hard or demand.want is not Want.TRUE or replaced(demand.term) == demand.term:
        return demand
    return Demand(is_true(demand.term), Want.DIFFERENT, is_true(replaced(demand.term)))


def _avoid_errors(draft: Draft, rows: Sequence[SelectRow]) -> None:
    """A value that was chosen for one expression must survive the casts of the others."""
    if casts := [(row, cast) for row in rows for cast in row.clauses.risky_casts]:
        given = set(cells_of(*(term for _, each, _ in draft.demands for term in (each.term, each.other))))
        for row, cast in casts:
            if row.has_rows_for(cast) and not given.isdisjoint(cells_of(row.term(cast))):
                row.want(cast, Want.SAFE, need=Need.SOFT)


def _likeness(draft: Draft) -> Iterator[Demand]:
    """A twin takes after its original, so that it too passes the joins and filters that follow."""
    if not draft.twins:
        return
    needed = (each for need, each, _ in draft.demands if need is Need.HARD or draft.is_copying)
    cells = list(cells_of(*(term for each in needed for term in (each.term, each.other))))
    for (slot, twins), number in draft.numbers.items():
        original = draft.numbers.get((slot, twins[:-1])) if twins else None
        if original is not None and isinstance(slot.name, str):
            for cell in cells:
                if cell.table == slot.name and cell.row == original + draft.first_row:
                    yield Demand(
                        same(cell, Cell(cell.table, number + draft.first_row, cell.column)), is_hard=False
                    )
