"""Meets the targets of many output columns with one example.

A wide model does the same to dozens of columns. Rows that were found for one of them, with the other columns
filled in, serve them all, and spare the search for each.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from assay.adequacy.examples.drafts import Draft, Drafter
from assay.adequacy.examples.targets import Judge, Name, Target
from assay.synthesis.columns import Columns, columns_in, inputs_of, is_possible, restricted
from assay.synthesis.results import with_values
from assay.synthesis.space.example import Example
from assay.synthesis.stable import is_sure
from assay.synthesis.trials import Trials

_WIDE = 24  # output columns with a target still open
_WORTHWHILE = 6  # output columns that one example serves
MOST_SHOWN = 40  # in one test, as a rule
_MOST_PARTS = 2  # tests of one example. Each costs a run of the whole model under every doubt
_MOST_IN_VAIN = 4  # sweeps in a row


class Sweeper:
    def __init__(self, trials: Trials, drafter: Drafter, judge_of: Callable[[Target], Judge]) -> None:
        self._trials, self._drafter, self._judge_of = trials, drafter, judge_of

    def sweep(self, targets: Sequence[Target], seek: Callable[[Target], bool]) -> set[Name]:
        """Gives those that it meets. It seeks them one by one for as long as the rows of one serve many."""
        waiting, met, in_vain = [each for each in targets if not each.effect.decides_rows], set[Name](), 0
        while in_vain < _MOST_IN_VAIN and len({each.effect.outputs for each in waiting}) >= _WIDE:
            first, drafts = waiting.pop(0), []
            if seek(first):
                met.add(first.name)
                drafts = list(self._drafts(self._drafter.newest, waiting)) if self._drafter.newest else []
            self._drafter.drafts += drafts
            met.update(target.name for draft in drafts for target in draft.targets)
            waiting, in_vain = [t for t in waiting if t.name not in met], 0 if drafts else in_vain + 1
            far = 0 if drafts else len(waiting) // 2  # its neighbours would do no better
            waiting = [*waiting[far:], *waiting[:far]]
        return met

    def _drafts(self, model: Draft, waiting: Sequence[Target]) -> Iterator[Draft]:
        example, added = self._filled(model)
        if (trial := self._trials.of(example)) is None:
            return
        has_value = with_values(trial.result)
        met: dict[tuple[str, ...], list[Target]] = {}
        for target in (each for each in waiting if has_value.intersection(each.effect.outputs)):
            if shown := self._drafter.showing(target, self._judge_of(target), example):
                met.setdefault(tuple(shown), []).append(target)
        if len(met) < _WORTHWHILE:
            return
        count, groups = min(-(-len(met) // MOST_SHOWN), _MOST_PARTS), list(met)
        for at in range(count):
            part = groups[at * len(met) // count : (at + 1) * len(met) // count]
            draft = Draft(None, example, list(self._drafter.labels), [])
            for shown in part:
                for target in met[shown]:
                    draft.meets(target, shown)
            draft.topic, draft.words = draft.targets[0].effect.outputs[0], ["many_columns_with_values"]
            draft.example = self._narrowed(draft, added)
            if is_sure(self._trials, draft.example, draft.shown):
                yield draft

    def _filled(self, model: Draft) -> tuple[Example, Columns]:
        """In the rows that give the model's own column a value, and at best in no other.

        What decides on rows stays as it is.
        """
        space, own = (
            self._trials.subject.space,
            inputs_of(self._trials.subject, model.targets[-1].effect.outputs),
        )
        example, stated = model.example, self._drafter.columns_for(model.shown)
        for table in sorted({table for table, _ in own & columns_in(example)}):
            names = [each.name for each in space.tables[table].read if (table, each.name) not in stated]
            for emptied in (set(names).intersection(space.tables[table].named), set()):
                rows = [
                    {name: space.plain(table, name, nth) for name in names} | dict(row)
                    if any((table, name) in own for name in row)
                    else {
                        name: value
                        for name, value in row.items()
                        if name not in emptied or space.field(table, name).not_null
                    }
                    for nth, row in enumerate(example.rows(table))
                ]
                if is_possible(space, fuller := example.with_rows(table, rows)):
                    example = fuller
                    break
        return example, columns_in(example) - columns_in(model.example)

    def _narrowed(self, draft: Draft, added: Columns) -> Example:
        """Without the columns that were filled in for another test's sake."""
        spare = added - self._drafter.columns_for(draft.shown)
        example = restricted(draft.example, columns_in(draft.example) - spare)
        is_alike = self._trials.bag(example, draft.shown) == self._trials.bag(draft.example, draft.shown)
        return example if is_alike and is_possible(self._trials.subject.space, example) else draft.example
