"""Says what a row would have to be to reach each branch, and asks whether any can."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from assay.adequacy.branches import Branches
from assay.adequacy.sites import FILTERS, Choice, Site, choosing
from assay.adequacy.unreachable.joins import always_matches
from assay.adequacy.unreachable.logic import Formula, TooHard, all_of, is_impossible, negated
from assay.adequacy.unreachable.rows import Row, Setting
from assay.adequacy.usage import usage_of
from assay.sql.order import parts
from assay.sql.order.unique import tells_results_apart, tells_rows_apart
from assay.sql.outline.clauses import Query, Select
from assay.sql.outline.elements import Phrase, conjuncts, holds, words_of

_BIND_NAMES = frozenset({"->", "LAMBDA", "FOR"})


def unreachable_branches(whole: Query, branches: Branches, setting: Setting) -> set[int]:
    """Their numbers."""
    usage, prover = usage_of(whole), Prover(setting)
    found = {number for number, each in enumerate(branches.found, 1) if usage.is_never_run(each.offset)}
    for choice, numbers in branches.choices:
        with suppress(TooHard, RecursionError):
            found.update(prover.arms(choice, numbers))
    for condition, numbers in branches.conditions:
        with suppress(TooHard, RecursionError):
            if select := whole.select_at(condition[0].start):
                found.update(prover.outcomes(select, condition, numbers))
    for select, source, number in branches.unmatched:
        with suppress(TooHard, RecursionError):
            if always_matches(Row(select, setting), source):
                found.add(number)
    found.update(number for select, number in branches.arms if prover.gives_nothing(select))
    found.update(number for select, keys, number in branches.meetings if prover.never_meet(select, keys))
    return found


class Prover:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._row = cache(lambda select, is_blind: Row(select, setting, is_blind=is_blind))

    def _row_in(self, select: Select, clause: str) -> tuple[Row, list[Formula]]:
        """With the conditions that it has passed."""
        row = self._row(select, False)
        if clause == "FROM" or (clause != "WHERE" and row.stands_for_totals):
            return self._row(select, True), []
        return row, [] if clause == "WHERE" else row.conditions("WHERE")

    def _row_at(self, site: Site) -> tuple[Row, list[Formula]]:
        around = (each for each in site.ancestors() if not choosing(each))
        if any(_BIND_NAMES.intersection(words_of(each.element.inner)) for each in around):
            raise TooHard
        row, passed = self._row_in(site.select, site.clause)
        return row, [*passed, *_guards(row, site)]

    def _never(self, row: Row, passed: Sequence[Formula], goals: Sequence[Formula]) -> list[bool]:
        facts = [*passed, *row.facts(row.select.sources)]
        return [is_impossible(goal, facts) for goal in goals]

    def arms(self, choice: Choice, numbers: Sequence[int]) -> Iterator[int]:
        row, passed = self._row_at(choice.site)
        never = self._never(row, passed, _ways(row, choice))
        yield from (number for number, is_never in zip(numbers, never, strict=True) if is_never)

    def outcomes(self, select: Select, condition: Phrase, numbers: Sequence[int]) -> Iterator[int]:
        clause = next(each for each in FILTERS if holds(select.clauses.get(each, ()), condition[0]))
        row, passed = self._row_in(select, clause)
        earlier = (each for each in conjuncts(select.clauses[clause]) if each[0].start < condition[0].start)
        passed += map(row.holds, earlier)
        never = self._never(row, passed, [row.holds(condition), negated(row.holds(condition))])
        yield from (number for number, is_never in zip(numbers, never, strict=True) if is_never)

    def is_implied_in_filter(self, select: Select, clause: str, term: Phrase) -> bool:
        return self._follows(*self._row_in(select, clause), term, select.clauses[clause])

    def is_implied_in_arm(self, choice: Choice, at: int, term: Phrase) -> bool:
        row, passed = self._row_at(choice.site)
        passed += [negated(true) for true, _ in row.reader.tests(choice)[:at]]
        return self._follows(row, passed, term, choice.tests[at])

    def _follows(self, row: Row, passed: Sequence[Formula], term: Phrase, condition: Phrase) -> bool:
        others = [row.holds(each) for each in conjuncts(condition) if each[0] is not term[0]]
        return self._never(row, [*passed, *others], [negated(row.holds(term))])[0]

    def gives_nothing(self, select: Select) -> bool:
        row, passed = self._row_in(select, "SELECT")
        return self._never(row, [], [all_of(*passed)])[0]

    def never_meet(self, select: Select, partition: Sequence[Phrase] | None) -> bool:
        """Two rows in a partition with these keys or, for None, in a group."""
        row = self._row(select, False)
        if parts.has_grouping_sets(select) or not select.sources:
            return False
        keys = parts.group_values(select) if partition is None else partition
        keys = [key for key in keys if not row.may_be_alias(key)]
        return (tells_rows_apart if partition is None else tells_results_apart)(keys, select, self._is_key)

    def _is_key(self, path: Sequence[str], names: Collection[str]) -> bool:
        """`unique` lets NULL repeat, and NULLs make one group."""
        promises = self._setting.promises_of(path)
        return any(key <= set(names) and (len(key) > 1 or key <= promises.not_null) for key in promises.keys)


def _ways(row: Row, choice: Choice) -> list[Formula]:
    """For each arm, when it is taken."""
    ways: list[Formula] = []
    none_yet: list[Formula] = []
    for true, _ in row.reader.tests(choice):
        ways.append(all_of(true, *none_yet))
        none_yet.append(negated(true))
    return [*ways, all_of(*none_yet)]


def _guards(row: Row, site: Site) -> Iterator[Formula]:
    """The arms that it stands in. Any other call may be an aggregate, which sees other rows."""
    for outer in site.ancestors():
        if choice := choosing(outer):
            if not choice.is_fallback:
                ways = zip(_ways(row, choice), choice.results, strict=True)
                yield from (way for way, result in ways if holds(result, site.element))
        elif outer.function not in ("", "THEN", "ELSE", "WHEN"):
            return
