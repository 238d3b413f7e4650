"""Proves that a mutant gives the same rows as the model. Where it cannot, it says no."""

from __future__ import annotations

from collections.abc import Callable

from assay.adequacy.branches import branches_of
from assay.adequacy.sites import FILTERS, partition_of, sites_of, window_of
from assay.adequacy.unreachable.joins import always_matches
from assay.adequacy.unreachable.logic import TooHard
from assay.adequacy.unreachable.proofs import Prover, unreachable_branches
from assay.adequacy.unreachable.rows import Row, Setting
from assay.sql.order import parts
from assay.sql.outline.clauses import Query, Select
from assay.sql.outline.elements import conjuncts, holds_offset, split, words_of


class IdleChanges:
    """A change is known by its operator, and by the first character that it touches."""

    def __init__(self, whole: Query, setting: Setting) -> None:
        self._whole, self._setting, self._prover = whole, setting, Prover(setting)
        self._branches = branches_of(whole)
        self._never = unreachable_branches(whole, self._branches, setting)
        self._proofs: dict[str, Callable[[Select, int], bool]] = {
            "dropped_coalesce": self._never_falls_back,
            "dropped_condition": self._is_implied,
            "dropped_distinct": self._has_no_duplicates,
            "join_type": self._always_matches,
            "reversed_order": self._sorts_one_row,
            "swapped_aggregate": self._gathers_one_row,
        }

    def has(self, operator: str, offset: int) -> bool:
        regions = (numbers for phrase, numbers in self._branches.regions if holds_offset(phrase, offset))
        if any(map(self._never.issuperset, regions)):
            return True
        select, proof = self._whole.select_at(offset), self._proofs.get(operator)
        try:
            return bool(select and proof and proof(select, offset))
        except (TooHard, RecursionError):
            return False

    def _never_falls_back(self, _: Select, offset: int) -> bool:
        return any(
            choice.is_fallback
            and choice.site.near(-1).start == offset
            and self._never.issuperset(numbers[1:])
            for choice, numbers in self._branches.choices
        )

    def _is_implied(self, select: Select, offset: int) -> bool:
        for clause in FILTERS:
            for term in conjuncts(select.clauses.get(clause, ())):
                if term[0].start == offset and "OR" not in words_of(term):
                    return self._prover.is_implied_in_filter(select, clause, term)
        return any(
            self._prover.is_implied_in_arm(choice, at, term)
            for choice, _ in self._branches.choices
            for at, test in enumerate(choice.tests)
            for term in conjuncts(test)
            if term[0].start == offset and "OR" not in words_of(term) and not choice.is_fallback
        )

    def _has_no_duplicates(self, select: Select, offset: int) -> bool:
        if offset != select.keywords["SELECT"].end:  # it is that of a call
            return self._gathers_one_row(select, offset)
        values = [item.value for item in parts.items_of(select)]
        return len(select.distinct) == 1 and self._prover.never_meet(select, values)

    def _always_matches(self, select: Select, offset: int) -> bool:
        source = next((each for each in select.sources[1:] if each.joining[0].start == offset), None)
        return source is not None and always_matches(Row(select, self._setting), source)

    def _sorts_one_row(self, select: Select, offset: int) -> bool:
        around = [s for s in sites_of(select) if s.word == "(" and holds_offset(s.element.inner, offset)]
        over = (site for site in sites_of(select) if around and site.near(1) is around[-1].element)
        window = next(filter(None, map(window_of, over)), None)
        return window is not None and self._prover.never_meet(select, split(partition_of(window), (",",)))

    def _gathers_one_row(self, select: Select, offset: int) -> bool:
        calls = (site for site in sites_of(select) if site.is_aggregate)
        starts = {each.start for site in calls for each in (site.near(-1), *site.element.inner[:1])}
        return offset in starts and self._prover.never_meet(select, None)
