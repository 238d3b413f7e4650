"""Runs a model's unit tests on both versions, for their rows and to see which tell the two apart."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from assay.core.errors import AssayError
from assay.core.names import name_key
from assay.diff.versions import Versions
from assay.execution.context import RunContext
from assay.execution.given import Fixture, Mock, Rows, Unmocked
from assay.execution.job import Job
from assay.execution.run import inputs_for
from assay.project.model import Node
from assay.project.selection import reach
from assay.sql.problems import Code, SqlError
from assay.unit.attempt import Attempt, Failure
from assay.unit.case import Case, Listing


class ModelTests:
    def __init__(self, versions: Versions, model: Node, tests: Sequence[Listing]) -> None:
        self._versions, self._model = versions, model
        self._cases: list[tuple[str, Case]] = []
        for test in tests:
            with suppress(AssayError):  # `assay test` reports it
                self._cases.append((test.name, test.load()))

    def jobs(self) -> Iterator[Job]:
        for _, case in self._cases:
            if case.model == self._model:
                with suppress(AssayError):
                    inputs = inputs_for(case, self._versions.new_context)
                    yield inputs.job(inputs.render(case.model))

    def telling(self, added: Collection[str]) -> Iterator[tuple[str, bool]]:
        """Each test that passes on just one version, and whether that is the new. `added` are columns."""
        for name, case in self._cases:
            if isinstance(case.expect, Rows):  # expecting a new column shows no other change
                case = replace(case, expect=_only(case.expect, lambda column: column not in added))
            if (passes := self.verdict(case)) is not None:
                yield name, passes

    def verdict(self, case: Case) -> bool | None:
        """Whether it passes on the new version. None unless the old one gives the opposite."""
        context = self._versions.old_context
        if (
            not (old := self._on_old(case))
            or (passes := self._passes(case, self._versions.new_context)) is None
        ):
            return None
        if (passed := self._passes(old, context)) is None:  # a column that it never read may look misspelt
            passed = self._passes(replace(old, given=tuple(map(self._as_read_before, old.given))), context)
        return passes if passed is (not passes) else None

    def _as_read_before(self, mock: Mock) -> Mock:
        read = self._versions.old_context.schemas.read_by_children(mock.node)
        return replace(mock, fixture=_only(mock.fixture, read.__contains__))

    def _passes(self, case: Case, context: RunContext) -> bool | None:
        """None if it cannot be judged, or does not run the model."""
        attempt, passes = Attempt(case, context), True
        try:
            attempt.judge()
        except AssayError as error:
            is_of_rows = isinstance(error, SqlError) and error.code in (Code.BAD_VALUE, Code.OUT_OF_RANGE)
            if not (is_of_rows or isinstance(error, Failure)):
                return None
            passes = False
        ran = {self._versions.key(node.unique_id) for node in (case.model, *attempt.models)}
        return passes if self._model.unique_id in ran else None

    def _on_old(self, case: Case) -> Case | None:
        """None if the old SQL would fail it only because its rows are given in another place."""
        versions, runs = self._versions, []
        if (model := versions.old(case.model.unique_id)) is None:
            return None
        for run in case.runs or [case]:
            given = []
            for mock in run.given:
                if node := versions.old(mock.node.unique_id):
                    if (fixture := self._as_before(mock, node)) is None:
                        return None
                    given.append(replace(mock, node=node, fixture=fixture))
            runs.append(replace(run, given=tuple(given)))
        mocked = {mock.node.unique_id for mock in case.given}
        read = versions.new_parents(case.model.unique_id)
        dropped = {key for key in versions.old_parents(case.model.unique_id) if key not in (*read, *mocked)}
        gained = (
            key for key in read if key in mocked and key not in versions.old_parents(case.model.unique_id)
        )
        behind = reach(dropped, lambda key: [] if key in mocked else versions.old_parents(key))
        if behind & (reach(gained, versions.new_parents) - mocked):
            return None
        return replace(
            case,
            model=model,
            given=runs[-1].given,
            runs=tuple(runs) if case.runs else (),
            unmocked=Unmocked.RUN_ON_NOTHING if dropped else case.unmocked,
        )

    def _as_before(self, mock: Mock, old: Node) -> Fixture | None:
        """Less the columns that the input has gained. None if they may be old ones under new names."""
        was, now = (
            self._versions.old_context.schemas.of(old),
            self._versions.new_context.schemas.of(mock.node),
        )
        had, has = ({column.name.lower() for column in each.columns} for each in (was, now))
        if was.is_open or not isinstance(mock.fixture, Rows):
            return mock.fixture
        fixture = _only(mock.fixture, lambda column: column in had or column not in has)
        return None if fixture != mock.fixture and had - has else fixture


def _only(fixture: Fixture, is_kept: Callable[[str], bool]) -> Fixture:
    if not isinstance(fixture, Rows):
        return fixture
    kept = [at for at, name in enumerate(fixture.columns) if is_kept(name_key(name))]
    if len(kept) == len(fixture.columns):
        return fixture
    columns = list(fixture.columns.items())
    rows = [(line, [cells[at] for at in kept]) for line, cells in fixture.rows]
    return replace(fixture, columns=dict(columns[at] for at in kept), rows=rows)
