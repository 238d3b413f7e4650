"""Finds rows on which the new query breaks one of the model's own data tests, and the old one does not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from assay.engine.base import ResultSet
from assay.synthesis.apart.findings import BrokenTest
from assay.synthesis.apart.judge import Judge, is_sure
from assay.synthesis.apart.smallest import with_plain_rows
from assay.synthesis.results import computed
from assay.synthesis.shrink import with_fewer_columns
from assay.synthesis.space.example import Example
from assay.synthesis.space.inputs import Checks
from assay.synthesis.space.rules import Rule, Ruling, is_exact
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Table
from assay.synthesis.trials import Trials

_OUTPUT = "output"


class _Test:
    """One rule, on the results of one side."""

    def __init__(self, rule: Rule, trials: Trials) -> None:
        self._rule, self._trials = rule._replace(is_firm=True), trials
        self._names = [column.strip(' "`').lower() for column in rule.columns]
        self._space: Space | None = None

    def passes(self, example: Example) -> bool | None:
        """None if there is no telling."""
        trial = self._trials.of(example)
        if trial is None or not set(self._names) <= set(computed(trial.result)):
            return None
        self._space = self._space or self._ruled(trial.result)
        columns = [each.name for each in trial.result.columns]
        rows = (
            {name: value for name, value in zip(columns, row, strict=True) if name.lower() in self._names}
            for row in trial.result.rows
        )
        return self._space.allows(Example({_OUTPUT: rows}))

    def is_sure(self, example: Example) -> bool:
        return is_sure(self._trials, example, self._names)

    def _ruled(self, result: ResultSet) -> Space:
        subject = self._trials.subject
        fields = tuple(
            Field(each.name, each.type) for each in result.columns if each.name.lower() in self._names
        )
        checks = Checks(subject.engine)
        ruling = Ruling(Table(_OUTPUT, fields), subject.dialect, checks.binds)
        ruling.apply(self._rule, {})
        return Space([ruling.table], checks.passes)


def broken_tests(rules: Iterable[Rule], judge: Judge, examples: Iterable[Example]) -> Iterator[BrokenTest]:
    waiting = [(rule, _Test(rule, judge.old), _Test(rule, judge.new)) for rule in rules if is_exact(rule)]
    for example in examples if waiting else ():
        for each in list(waiting):
            if found := _broken(*each, example, judge):
                waiting.remove(each)
                yield found
        if not waiting:
            return


def _broken(rule: Rule, old: _Test, new: _Test, example: Example, judge: Judge) -> BrokenTest | None:
    def breaks(other: Example) -> bool:
        seems = not judge.limit.is_over() and new.passes(other) is False and old.passes(other) is True
        return seems and judge.space.allows(other) and new.is_sure(other) and old.is_sure(other)

    if not breaks(example):
        return None
    example = with_plain_rows(example, judge.space, breaks)
    shown = [column.strip(' "`').lower() for column in rule.columns]
    bag = judge.new.bag(example, shown)
    example = with_fewer_columns(example, judge.space, lambda e: breaks(e) and judge.new.bag(e, shown) == bag)
    trial = judge.new.of(example)
    return BrokenTest(rule, example, trial.result, judge.now) if trial else None
