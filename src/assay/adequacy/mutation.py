"""Tries each mutant against the tests that reach it. Mutated SQL exists only in memory."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import groupby

from assay.adequacy.mutants import Mutant, mutants_of
from assay.adequacy.operators import RETYPING
from assay.adequacy.survey import Progress, Reach, Surveyor, tests_that_may_run
from assay.core.errors import AssayError, Unsupported
from assay.engine.base import Limits
from assay.project.model import Node, Project
from assay.sql.problems import LimitExceeded, QueryProblem, SqlError
from assay.unit.attempt import Attempt, Failure
from assay.unit.case import Listing
from assay.unit.result import Result, Status
from assay.unit.runner import Runner
from assay.unit.suite import list_tests

_MUTANTS_A_TASK = 40  # each task sets its tests up again, which costs as much as a few mutants


class MutantStatus(Enum):
    CAUGHT = "caught"
    MISSED = "missed"
    UNCOVERED = "uncovered"
    ACCEPTED = "accepted"
    UNVIABLE = "unviable"
    TIMEOUT = "timeout"


@dataclass(frozen=True)
class Outcome:
    mutant: Mutant
    status: MutantStatus
    note: str = ""  # the test that caught it, or the reason that it is accepted


@dataclass(frozen=True)
class Trial:
    mutant: Mutant
    tests: Sequence[int]  # those to run, by index
    is_reached: bool


class Mutation:
    """With `tests`, it runs only those."""

    def __init__(
        self, project: Project, models: Sequence[Node], progress: Progress, tests: Sequence[Listing] = ()
    ) -> None:
        self._project, self._models, self._progress = project, models, progress
        self._tests: Sequence[Listing] = tests_that_may_run(project, tests or list_tests(project), models)
        self._sources = {model.unique_id: project.read(model.path) for model in models}
        self._reaches: dict[str, list[tuple[int | None, Reach]]] = {key: [] for key in self._sources}
        self._runner = Runner(project)
        self._slowest = 0.0

    def run_unmutated(self) -> list[Result]:
        """Gives the tests that do not pass. A mutant could fail those without being noticed."""
        surveyor, broken = Surveyor(self._runner, self._models, in_full=True), []
        for index, each in enumerate(surveyor.run(self._tests, self._progress)):
            for reach in (*each.reaches, *each.unreached):
                self._reaches[reach.model].append((index if reach in each.reaches else None, reach))
            if each.result and (each.reaches or each.unreached):
                self._slowest = max(self._slowest, each.result.seconds)
                if each.result.status is not Status.PASS:
                    broken.append(each.result)
        return broken

    def unread(self) -> list[Node]:
        """The models with SQL that could not be rendered or read, and so has no mutants."""
        return [m for m in self._models if not all(each.rendered for _, each in self._reaches[m.unique_id])]

    def run(self, lines: Mapping[str, Container[int]] | None = None) -> list[Outcome]:
        """`lines` limits it to these lines of each path."""
        # A mutant may loop for ever. Its tests get ten times as long as the slowest took, and two seconds.
        settings = self._project.settings
        seconds = min(Limits(**settings.limits).seconds, 2 + 10 * self._slowest)
        limited = replace(settings, limits={**settings.limits, "seconds": seconds})
        runner = Runner(replace(self._project, settings=limited))
        planned = runner.context.spread(
            lambda model: self._trials(runner, model), self._models, in_workers=True
        )
        trials = [trial for trial in planned if lines is None or self._is_on(lines, trial.mutant)]
        groups = [list(group) for _, group in groupby(trials, key=lambda trial: trial.mutant.model)]
        size = min(_MUTANTS_A_TASK, max(len(trials) // 2, 8))
        tasks = [group[start : start + size] for group in groups for start in range(0, len(group), size)]
        outcomes = runner.context.spread(lambda task: self._try(runner, task), tasks, in_workers=True)
        return [self._accepting(outcome) for outcome in self._progress(outcomes, len(trials), "Mutating")]

    def _is_on(self, lines: Mapping[str, Container[int]], mutant: Mutant) -> bool:
        return mutant.line in lines[self._project.nodes[mutant.model].path]

    def _trials(self, runner: Runner, model: Node) -> Iterator[Trial]:
        reaches = self._reaches[model.unique_id]
        renderings = {reach.rendered.sql: reach.rendered for _, reach in reaches if reach.rendered}
        dialect = runner.context.engine.dialect
        tested = [(index, reach) for index, reach in reaches if index is not None]
        for mutant in mutants_of(model, self._sources[model.unique_id], renderings.values(), dialect):
            reaching = [index for index, reach in tested if reach.is_warm_at(mutant.anchor)]
            if not reaching and mutant.operator in RETYPING:  # any test can show that it does not bind
                yield Trial(mutant, [index for index, _ in tested[:1]], is_reached=False)
            else:
                yield Trial(mutant, reaching, is_reached=bool(reaching))

    def _try(self, runner: Runner, trials: Sequence[Trial]) -> Iterator[Outcome]:
        """Test by test, so that each test's tables are made once."""
        model = self._project.nodes[trials[0].mutant.model]
        outcomes = {trial.mutant: Outcome(trial.mutant, MutantStatus.UNCOVERED) for trial in trials}
        decided: set[Mutant] = set()
        for index in sorted({index for trial in trials for index in trial.tests}):
            waiting = [trial for trial in trials if index in trial.tests and trial.mutant not in decided]
            if not waiting:
                continue
            result, attempt = runner.attempt(self._tests[index])
            if attempt is None or result.status is not Status.PASS:
                cause = "It passed before, so a file has changed, or its result varies from run to run."
                raise AssayError(
                    f"The test {result.test.name} no longer passes. {cause}", result.test.position
                )
            for trial in waiting:
                mutant = trial.mutant
                status = _judge(runner, attempt, model, mutant.applied_to(self._sources[model.unique_id]))
                if status is not None and status is not MutantStatus.MISSED:
                    decided.add(mutant)
                    outcomes[mutant] = Outcome(
                        mutant, status, result.test.name if status is MutantStatus.CAUGHT else ""
                    )
                elif status is MutantStatus.MISSED and trial.is_reached:
                    outcomes[mutant] = Outcome(mutant, status)
                elif status is None and outcomes[mutant].status is MutantStatus.UNCOVERED:
                    outcomes[mutant] = Outcome(mutant, MutantStatus.UNVIABLE, "assay cannot run it offline")
        return iter(outcomes.values())

    def _accepting(self, outcome: Outcome) -> Outcome:
        accepted = self._project.settings.accepted_mutants.get(outcome.mutant.name)
        is_survivor = outcome.status in (MutantStatus.MISSED, MutantStatus.UNCOVERED)
        return (
            Outcome(outcome.mutant, MutantStatus.ACCEPTED, accepted[0])
            if accepted and is_survivor
            else outcome
        )


def _judge(runner: Runner, original: Attempt, model: Node, source: str) -> MutantStatus | None:
    """None if assay cannot tell what this test would make of it."""
    attempt = None
    try:
        attempt = original.with_source(model, source)
        attempt.judge()
    except LimitExceeded:
        return MutantStatus.TIMEOUT
    except Unsupported:
        return None
    except (Failure, SqlError) as error:
        has_rows = isinstance(error, Failure) and error.difference is not None
        return (
            MutantStatus.CAUGHT
            if has_rows or (attempt and _binds(runner, attempt))
            else MutantStatus.UNVIABLE
        )
    except AssayError:
        return MutantStatus.UNVIABLE
    return MutantStatus.MISSED


def _binds(runner: Runner, attempt: Attempt) -> bool:
    """If so, it was the test's rows that made it fail."""
    try:
        engine = runner.context.engine.under(attempt.inputs.session)
        return bool(attempt.rendered and engine.describe(attempt.rendered.sql, attempt.tables))
    except QueryProblem:
        return False


def score(outcomes: Sequence[Outcome]) -> tuple[int, int]:
    """How many were noticed, of those that count."""
    counted = [
        each.status for each in outcomes if each.status not in (MutantStatus.UNVIABLE, MutantStatus.ACCEPTED)
    ]
    return sum(status in (MutantStatus.CAUGHT, MutantStatus.TIMEOUT) for status in counted), len(counted)
