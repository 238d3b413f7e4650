"""Decides which rewrites are safe, by trying them on unsaved texts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from functools import cached_property

from assay.core.errors import AssayError
from assay.edit.apply import plan
from assay.edit.batch import Batch
from assay.edit.changes import CannotEdit, Replace
from assay.execution.given import Rows
from assay.files.text import decode
from assay.unit.attempt import Attempt
from assay.unit.case import Case, Listing
from assay.unit.result import Result, Status
from assay.unit.runner import Runner
from assay.unit.suite import list_tests
from assay.update.rewrite import layout_of, rewrite

_ANOTHER_DAY = timedelta(days=401, hours=5, minutes=7)  # in another year, month, weekday and hour


@dataclass(frozen=True)
class Update:
    test: Listing
    edits: Sequence[Replace] = ()
    why_not: str = ""  # a sentence, if it is left as it is


def plan_updates(runner: Runner, results: Iterable[Result]) -> list[Update]:
    """One for each test that fails. Those that error or are unsupported have none."""
    planner = _Planner(runner)
    updates = [planner.proposed(each) for each in results if each.status is Status.FAIL]
    while (checked := planner.checked(updates)) != updates:
        updates = checked
    return updates


def edits_of(updates: Iterable[Update]) -> list[Replace]:
    return list(dict.fromkeys(edit for each in updates for edit in each.edits))


class _Planner:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._project = runner, runner.project
        self._batch = Batch()
        self._agreed: dict[str, list[Replace]] = {}  # for tests whose rows another's edits mend too

    def proposed(self, result: Result) -> Update:
        if edits := self._agreed.get(result.test.unique_id):
            return Update(result.test, edits)
        try:
            if not (edits := rewrite(result, self._runner)):
                raise CannotEdit("Its expected rows are not the reason that it fails.")
            plan(self._project.root, edits)
            sharers = self._sharers(result.test, edits)
            if not self._batch.add(edits):
                raise CannotEdit("Another test changes the same rows.")
        except AssayError as error:
            return Update(result.test, why_not=error.message)
        self._agreed |= dict.fromkeys(sharers, edits)
        return Update(result.test, edits)

    def checked(self, updates: Sequence[Update]) -> list[Update]:
        """With all the edits in place. A test that is left takes along those that share its edits."""
        if not (edits := edits_of(updates)):
            return list(updates)
        runner, tests = self._with(edits)
        faults = {
            e.edits[0]: why for e in updates if e.edits and (why := _fault(runner, tests[e.test.unique_id]))
        }
        return [
            Update(e.test, why_not=faults[e.edits[0]]) if e.edits and e.edits[0] in faults else e
            for e in updates
        ]

    def _with(self, edits: Sequence[Replace]) -> tuple[Runner, dict[str, Listing]]:
        steps = plan(self._project.root, edits)
        project = self._project.with_texts(
            {path: decode(new.content, path) for path, (_, new) in steps.items() if new}
        )
        return Runner(project), {test.unique_id: test for test in list_tests(project)}

    def _sharers(self, test: Listing, edits: Sequence[Replace]) -> list[str]:
        """The other tests that the edits change. Each must pass afterwards, on the same inputs."""
        path = edits[0].path
        near = self._readers.get(path, [])
        if path.endswith((".yml", ".yaml")) and not layout_of(path, self._project.read(path)).aliases:
            near = [pair for pair in near if pair[0].position == test.position]  # a model's versions
            if len(near) < 2:
                return []
        runner, tests = self._with(edits)
        sharers = []
        for other, before in near:
            after = tests[other.unique_id].load()
            whose = "its own" if other.unique_id == test.unique_id else f"the test {other.name}'s"
            if [_cells(mock.fixture) for mock in before.ever_given] != [
                _cells(mock.fixture) for mock in after.ever_given
            ]:
                raise CannotEdit(f"Its expected rows are also {whose} input.")
            if other.unique_id != test.unique_id and _cells(before.expect) != _cells(after.expect):
                if runner.run(tests[other.unique_id]).status is not Status.PASS:
                    raise CannotEdit(f"The test {other.name} shares its expected rows, and would not pass.")
                sharers.append(other.unique_id)
        return sharers

    @cached_property
    def _readers(self) -> dict[str, list[tuple[Listing, Case]]]:
        """By each file that holds some of their rows: all the project's tests, selected or not."""
        found: dict[str, list[tuple[Listing, Case]]] = {}
        for test in list_tests(self._project):
            with suppress(AssayError):
                case = test.load()
                for path in {
                    each.position.path
                    for each in (case.expect, *(m.fixture for m in case.ever_given))
                    if each
                }:
                    found.setdefault(path, []).append((test, case))
        return found


def _cells(fixture: object) -> object:
    return (
        (list(fixture.columns), [cells for _, cells in fixture.rows]) if isinstance(fixture, Rows) else None
    )


def _fault(runner: Runner, test: Listing) -> str:
    if (result := runner.run(test)).status is not Status.PASS:
        return f"It would not pass with the model's rows either. {result.message.splitlines()[0]}"
    case, later = test.load(), datetime.now(timezone.utc) + _ANOTHER_DAY
    if any(each.now is None for each in (case, *case.runs)):
        runs = tuple(replace(run, now=run.now or later) for run in case.runs)
        try:
            Attempt(replace(case, now=case.now or later, runs=runs), runner.context).judge()
        except AssayError:
            return "Its rows depend on the clock, so it would fail on another day."
    return ""
