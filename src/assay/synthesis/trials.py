"""Runs a subject on examples, each once, under the likeliest answer to every doubt."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from assay.core.errors import AssayError
from assay.engine.base import UNSETTLED, ResultSet
from assay.execution.doubts.doubt import Question
from assay.execution.doubts.met import MET
from assay.execution.job import Job
from assay.sql.problems import QueryProblem
from assay.synthesis.results import Bag, bag_of
from assay.synthesis.space.example import Example
from assay.synthesis.subject import Subject


@dataclass(frozen=True, eq=False)
class Trial:
    example: Example
    job: Job
    result: ResultSet


class Trials:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.failed: dict[Example, AssayError] = {}
        self.answers = UNSETTLED  # to the doubts that have been met
        self.sure: dict[tuple[Example, frozenset[str]], bool] = {}  # what `is_sure` has found
        self._done: dict[Example, Trial] = {}
        self.now = subject.clocks[0] if subject.can_stop_clock else None

    def of(self, example: Example) -> Trial | None:
        """None if the query fails on it."""
        if example not in self._done and example not in self.failed:
            try:
                job = self.subject.job(example, self.now)
                self._done[example] = Trial(example, job, self.run(job))
            except AssayError as error:
                self.failed[example] = error
        return self._done.get(example)

    def has_run(self, example: Example) -> bool:
        """Whether it has been tried, and gave a result."""
        return example in self._done

    def bag(self, example: Example, names: Collection[str]) -> Bag | None:
        trial = self.of(example)
        return bag_of(trial.result, names) if trial else None

    def run(self, job: Job) -> ResultSet:
        """A value that cannot be computed is left out."""
        engine, met = self.subject.engine, set()
        while True:
            answered = replace(job, session=self.answers.over(job.session))
            try:
                return answered.run(engine)
            except QueryProblem as stop:
                if stop.code not in MET or stop.code in met:
                    raise
                met.add(stop.code)
                likeliest = MET[stop.code](Question(answered, engine, ()), stop).answers[0]
                self.answers = likeliest.apply(replace(job, session=self.answers)).session
