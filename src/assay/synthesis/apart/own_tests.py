"""Finds rows on which the new query breaks one of the model's own data tests, and the old one does not."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.execution.data_tests import run_data_test
from assay.execution.given import Scenario
from assay.execution.run import inputs_for
from assay.execution.stored import stored_mock
from assay.project.model import Node
from assay.synthesis.apart.findings import BrokenTest
from assay.synthesis.apart.judge import Judge, is_sure
from assay.synthesis.apart.smallest import with_plain_rows
from assay.synthesis.results import bag_of, computed, names_of, only
from assay.synthesis.shrink import with_fewer_columns
from assay.synthesis.space.example import Example
from assay.synthesis.subject import Subject


@dataclass(frozen=True)
class OwnTest:
    test: Node
    model: Node
    context: RunContext
    others: Mapping[str, Node] = field(default_factory=dict)  # the inputs that it reads too, by table


class _Check:
    """One test, on the results of either side. It runs once for the same rows in the columns it names."""

    def __init__(self, own: OwnTest, judge: Judge, sample: ResultSet) -> None:
        self._own, self._judge = own, judge
        self._verdicts: dict[Hashable, bool | None] = {}
        scenario = self._scenario(sample, self._others(Example()))
        sql = inputs_for(scenario, own.context).render(own.test).sql.lower()
        self._names = [name for name in names_of(sample) if re.search(rf"\b{re.escape(name)}\b", sql)]
        self._names = self._names or names_of(sample)

    def broken_by(self, example: Example) -> BrokenTest | None:
        if not self._breaks(example):
            return None
        space, new, names = self._judge.space, self._judge.new, self._names
        example = with_plain_rows(example, space, self._breaks)
        bag = new.bag(example, names)
        example = with_fewer_columns(example, space, lambda e: new.bag(e, names) == bag and self._breaks(e))
        if not (trial := new.of(example)):
            return None
        return BrokenTest(self._own.test, example, only(trial.result, names), self._judge.now)

    def _breaks(self, example: Example) -> bool:
        judge, names = self._judge, self._names
        if judge.limit.is_over() or not judge.space.allows(example):
            return False
        old, new = judge.old.of(example), judge.new.of(example)
        if not (old and new and all(set(names) <= set(computed(each.result)) for each in (old, new))):
            return False
        return (
            bag_of(old.result, names) != bag_of(new.result, names)
            and self._passes(example, new.result) is False
            and self._passes(example, old.result) is True
            and all(is_sure(trials, example, names) for trials in (judge.new, judge.old))
        )

    def _passes(self, example: Example, result: ResultSet) -> bool | None:
        """None if there is no telling."""
        output, others = only(result, self._names), self._others(example)
        key = tuple(frozenset(bag_of(each).items()) for each in (output, *others.values()))
        if key not in self._verdicts:
            self._verdicts[key] = None
            with suppress(AssayError):
                self._verdicts[key] = not run_data_test(self._scenario(output, others), self._own.context)
        return self._verdicts[key]

    def _others(self, example: Example) -> dict[Node, ResultSet]:
        """Less the columns that neither side reads, which would look empty to the test."""
        sides = (self._judge.new.subject, self._judge.old.subject)
        return {node: _read(sides, name, example) for name, node in self._own.others.items()}

    def _scenario(self, output: ResultSet, others: Mapping[Node, ResultSet]) -> Scenario:
        given = (stored_mock(*each) for each in {**others, self._own.model: output}.items())
        return Scenario(self._own.test, tuple(given), now=self._judge.now)


def _read(sides: Collection[Subject], name: str, example: Example) -> ResultSet:
    subject = next(each for each in sides if name in each.names)
    table = subject.table(name, example)
    read = [each.name.lower() for each in subject.space.tables[name].read]
    return only(ResultSet(tuple(table.columns), list(table.rows)), read)


def broken_tests(tests: Sequence[OwnTest], judge: Judge, examples: Iterator[Example]) -> Iterator[BrokenTest]:
    if not tests or not (sample := next(filter(None, map(judge.new.of, examples)), None)):
        return
    waiting = []
    for own in tests:
        with suppress(AssayError):  # `dry-run` reports a test that cannot be rendered
            waiting.append(_Check(own, judge, sample.result))
    for example in chain([sample.example], examples) if waiting else ():
        for check in list(waiting):
            if found := check.broken_by(example):
                waiting.remove(check)
                yield found
        if not waiting:
            return
