"""Tests in the making. Each is about one clause or one output column, and grows a witness at a time."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

from assay.adequacy.examples.targets import Judge, Target
from assay.synthesis.columns import (
    Columns,
    columns_behind,
    columns_in,
    filled,
    inputs_of,
    is_possible,
    most_rows,
    together,
)
from assay.synthesis.results import computed
from assay.synthesis.search import Candidate, Effort, Search
from assay.synthesis.shrink import with_fewer_columns, with_fewer_rows, with_plainer_values
from assay.synthesis.space.example import Example
from assay.synthesis.stable import is_sure

MOST_ROWS = 5  # of one input
MOST_EXPECTED = 100  # rows. Nobody reads more, and a date spine may give thousands
_MOST_ASKED = 8  # of the drafts that may meet a target already
_MOST_FILLED = 6  # input columns, so that what is expected is not NULL for no reason
_MOST_UNSURE = 3  # witnesses in doubt, before a target is given up


@dataclass(eq=False)
class Draft:
    topic: Hashable
    example: Example
    shown: list[str]  # the output columns to expect
    words: list[str]
    targets: list[Target] = field(default_factory=list)
    next_id: int = 1

    def meets(self, target: Target, shown: Sequence[str]) -> None:
        self.targets.append(target)
        self.shown = list(dict.fromkeys([*self.shown, *shown]))


class Drafter:
    """`outputs` are the columns that may be expected, and `labels` those that say which row is which."""

    def __init__(
        self, search: Search, outputs: Sequence[str], labels: Sequence[str], is_late: Callable[[], bool]
    ) -> None:
        self._search, self._trials, self._space = search, search.trials, search.subject.space
        self._outputs, self.labels, self._is_late = outputs, labels, is_late
        self._deciding = columns_behind(search.subject, search.subject.query.shape.filtered_by)
        self._passing = {inputs_of(search.subject, [name]): name for name in reversed(outputs)}
        self.drafts: list[Draft] = []
        self.newest: Draft | None = None  # the rows that the last `seek` added, by themselves

    def seek(self, target: Target, topic: Hashable, judge: Judge, effort: Effort) -> bool:
        self.newest = None
        if self.is_met_already(target, topic, judge):
            return True
        spare: Candidate | None = None  # it meets the target, but with no rows to show for it
        unsure = 0
        for candidate, example in self._search.candidates(target.place, effort):
            if self._is_late() or unsure == _MOST_UNSURE or (spare and candidate.changes):
                break
            if (trial := self._trials.of(example)) is None or self.showing(target, judge, example) is None:
                continue
            if target.needs_rows and not trial.result.rows:
                spare = spare or candidate
            elif self._add(candidate, target, topic, judge):
                return True
            else:
                unsure += 1
        return spare is not None and self._add(spare, target, topic, judge)

    def is_met_already(self, target: Target, topic: Hashable, judge: Judge) -> bool:
        """A draft on another topic counts only with the columns that it expects anyway."""

        def distance(draft: Draft) -> tuple[bool, int]:
            return draft.topic != topic, min(abs(each.place - target.place) for each in draft.targets)

        outputs = set(target.effect.outputs)
        able = [
            d for d in self.drafts if d.topic == topic or target.effect.decides_rows or outputs & {*d.shown}
        ]
        for draft in sorted(able, key=distance)[:_MOST_ASKED]:
            shown = self.showing(target, judge, draft.example, draft.shown)
            if shown is None and draft.topic == topic:
                shown = self.showing(target, judge, draft.example)
                if shown and not is_sure(self._trials, draft.example, [*draft.shown, *shown]):
                    continue
            if shown is not None:
                draft.meets(target, shown)
                return True
        return False

    def showing(
        self, target: Target, judge: Judge, example: Example, among: Sequence[str] | None = None
    ) -> Sequence[str] | None:
        if (trial := self._trials.of(example)) is None or len(trial.result.rows) > MOST_EXPECTED:
            return None
        known = set(computed(trial.result))
        return judge.showing(target, trial, [n for n in among or self._outputs if n in known])

    def _add(self, candidate: Candidate, target: Target, topic: Hashable, judge: Judge) -> bool:
        for draft in [each for each in self.drafts if each.topic == topic][-2:]:
            if most_rows(self._space, draft.example) < MOST_ROWS:
                beside = self._witness(candidate, draft.next_id, target, judge, draft.shown)
                if beside and self._grow(draft, beside, target, judge):
                    self.newest = beside
                    return True
        first = self._witness(candidate, 1, target, judge, self._labels_for(target))
        if first is None or not is_sure(self._trials, first.example, first.shown):
            return False
        first.topic, self.newest = topic, first
        self.drafts.append(first)
        return True

    def _labels_for(self, target: Target) -> Sequence[str]:
        """A test of which rows there are also shows a column that its clause reads, if there is one."""
        near = self._search.surroundings.focus(target.place, 2).columns if not target.effect.outputs else ()
        passed = (self._passing.get(frozenset({column})) for column in near)
        return list(dict.fromkeys([*self.labels, *filter(None, passed)]))[:2]

    def _grow(self, draft: Draft, other: Draft, target: Target, judge: Judge) -> bool:
        """Only if neither's rows disturb the other's, so that a reader can follow each on its own."""
        both, shown, bag = together(self._space, draft.example, other.example), other.shown, self._trials.bag
        if most_rows(self._space, both) > MOST_ROWS or not is_possible(self._space, both):
            return False
        one, two = bag(draft.example, shown), bag(other.example, shown)
        if one is None or two is None or bag(both, shown) != one + two:
            return False
        if self.showing(target, judge, both, shown) is None or not is_sure(self._trials, both, shown):
            return False
        draft.example, draft.next_id = both, other.next_id
        draft.words += other.words
        draft.meets(target, shown)
        return True

    def _witness(
        self, candidate: Candidate, first_id: int, target: Target, judge: Judge, shown: Sequence[str]
    ) -> Draft | None:
        """The candidate, without the rows and columns that neither the target nor the result needs."""
        example = self._search.made(candidate, first_id)
        if example is None or (needed := self.showing(target, judge, example)) is None:
            return None
        shown = list(dict.fromkeys([*shown, *needed]))
        count = sum((self._trials.bag(example, ()) or {}).values())
        next_id = first_id + most_rows(self._space, example)

        def is_met(other: Example) -> bool:
            trial = self._trials.of(other)
            has_rows = trial is not None and bool(trial.result.rows or not count)
            return has_rows and self.showing(target, judge, other, shown) is not None

        def is_alike(other: Example) -> bool:
            return self._trials.bag(other, shown) == wanted and is_met(other)

        if candidate.changes:
            parent = self._search.made(replace(candidate, changes=()), first_id)
            example = with_fewer_rows(
                with_plainer_values(example, self._space, is_met, parent), self._space, is_met
            )
        for column in sorted(inputs_of(self._search.subject, shown))[:_MOST_FILLED]:
            fuller = filled(self._space, example, column, first_id - 1)
            if fuller != example and is_possible(self._space, fuller) and is_met(fuller):
                example = fuller
        wanted = self._trials.bag(example, shown)
        example = with_fewer_rows(example, self._space, is_alike)
        example = with_fewer_columns(example, self._space, is_alike, self.columns_for(shown))
        words = [candidate.words] if candidate.words else []
        return Draft(None, example, shown, words, [target], next_id)

    def columns_for(self, shown: Sequence[str]) -> Columns:
        return self._deciding | inputs_of(self._search.subject, shown)

    def stated_by(self, draft: Draft) -> Columns:
        """The input columns in which a gap is meant as NULL."""
        return self.columns_for(draft.shown) | columns_in(draft.example)

    def columns_near(self, draft: Draft) -> Columns:
        """A reader looks for those that the draft's own conditions name, even where NULL would do as well."""
        places = (target.place for target in draft.targets if target.effect.decides_rows)
        return frozenset(
            each for place in places for each in self._search.surroundings.focus(place, 2).columns
        )
