"""Runs one test, and compares the result with what it expects."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from dataclasses import replace
from decimal import Decimal

from assay.core.errors import AssayError, Position, Unsupported
from assay.core.names import name_key
from assay.core.suggest import did_you_mean
from assay.engine.base import QueryTable, ResultSet, Session, Table
from assay.execution.columns import MisfitCell
from assay.execution.context import RunContext
from assay.execution.data_tests import Breach
from assay.execution.doubts.doubt import InDoubt, Outcome, Question
from assay.execution.doubts.settle import settle
from assay.execution.doubts.time_zone import UNTRIED_ZONE, varies_only_the_zone
from assay.execution.given import Fixture, Query, Setting, Sql, Unmocked
from assay.execution.inputs import Inputs
from assay.execution.job import ErrorUnderGuesses, Job
from assay.execution.materializations.build import Build
from assay.execution.materializations.series import (
    Ran,
    before_last_run,
    during,
    full_refresh,
    likeliest_table,
)
from assay.execution.materializations.step import table_after
from assay.execution.rewrite import wrapped
from assay.execution.run import check_scenario, inputs_for
from assay.execution.storable import check_arrays, check_storable
from assay.execution.stored import stored_mock
from assay.project.model import Node
from assay.render.interface import Rendered
from assay.render.names import table_name
from assay.sql.problems import QueryProblem, SqlError
from assay.sql.types import NUMBERS
from assay.unit.case import Case, ExpectedError, FullRefresh
from assay.unit.compare import compare, compare_in_order
from assay.unit.data_tests.of_seeds import check_seed_test
from assay.unit.expected import Expected, typed_expectation
from assay.unit.result import Difference
from assay.unit.wanted import Wanted

_ASKS_IF_INCREMENTAL = "macro.dbt.is_incremental"


class Failure(AssayError):
    """The model ran, and did not do what the test expects."""

    difference: Difference | None = None


def _verdict(question: Question, check: Callable[[Outcome], object]) -> Outcome:
    try:
        return settle(question, check)
    except InDoubt as unsure:
        raise Failure(unsure.message, unsure.position) if unsure.doubt.is_a_bug else unsure from None


class Attempt:
    """Runs one test, and keeps its SQL and tables, for an error to show and for mutants to run on."""

    def __init__(self, case: Case, context: RunContext) -> None:
        self._case = case
        self._context = context
        self._dialect = context.engine.dialect
        self._job: Job | None = None
        self._inputs: Inputs | None = None
        self._wanted: Wanted | None = None
        self._is_mutant = False
        self._other_runs: list[Ran] = []
        self._data_warnings: list[str] = []
        self.rendered: Rendered | None = None
        self.subject: Rendered | None = None  # the part of the model that is tested, with nothing around it

    def judge(self) -> None:
        """Returns if the test passes."""
        expect = self._case.expect
        if isinstance(expect, ExpectedError):
            self._expect_error(expect)
        elif expect is not None:
            self._expect_rows(expect)
        if self._case.full_refresh:
            self._expect_full_refresh(self._case.full_refresh)
        if self._case.data_tests:
            self._expect_data_tests(self._case.data_tests)
        elif expect is None and self._case.model.resource_type == "test":
            self._report(check_seed_test(self._case, self._context))

    def with_source(self, model: Node, text: str) -> Attempt:
        """Once it has been judged: the same test on the same tables, as if the model's file held `text`."""
        other, source = copy(self), Query(Position(model.path), text)
        if self._case.runs:  # each is done again
            other = Attempt(replace(self._case, sources={model.unique_id: source}), self._context)
            other._is_mutant = True
            return other
        other.rendered, other._is_mutant = None, True
        other._case = replace(self._case, sources={model.unique_id: source})
        if model == self._case.model:
            other._case = replace(other._case, query=source)
        elif self._job:
            name, sql = table_name(self._context.project, model), self.inputs.render(model, source).sql
            other._job = self._job.with_table(QueryTable(name, sql))
        return other

    def each_run(self) -> Iterator[Attempt]:
        """Once it has been judged: itself, and one like it with the SQL and tables of each other run."""
        for ran in self._other_runs:
            other = copy(self)
            other._inputs, other._job = ran.inputs, ran.made.job
            other.subject, other.rendered = ran.selected, ran.made.job.rendered
            yield other
        yield self

    @property
    def tables(self) -> Sequence[Table]:
        return self._job.tables if self._job else ()

    @property
    def is_of_whole_model(self) -> bool:
        is_other = self._case.cte or self._case.query or self._case.model.resource_type == "test"
        return self.subject is not None and not is_other

    @property
    def models(self) -> dict[Node, Rendered]:
        """Each model whose own SQL has run."""
        if self.subject is None:
            return {}
        return self.inputs.running | ({} if self._case.query else {self._case.model: self.subject})

    @property
    def warnings(self) -> list[str]:
        read = self._inputs.read if self._inputs and self.rendered else None
        unread = (mock for mock in self._case.given if read is not None and mock.node.unique_id not in read)
        said = (
            f"{m.warn_if_unread}: Nothing reads this mock of {m.node.call}."
            for m in unread
            if m.warn_if_unread
        )
        return [*self._case.warnings, *said, *self._data_warnings]

    def sql(self) -> str | None:
        if self.rendered is None:
            return None
        try:
            return self._context.engine.under(self.rendered.session).explain(self.rendered.sql, self.tables)
        except (QueryProblem, Unsupported):
            return self.rendered.sql.strip()

    @property
    def inputs(self) -> Inputs:
        if self._inputs is None and self._case.runs:
            self._other_runs, self._inputs = before_last_run(self._case, self._context)
        if self._inputs is None:
            check_scenario(self._case, self._context)
            self._check_says_which_run()
            self._inputs = inputs_for(self._case, self._context)
        return self._inputs

    def _subject(self) -> Rendered:
        with during(self.inputs.scenario):
            return self._render_subject()

    def _render_subject(self) -> Rendered:
        case = self._case
        self.rendered = rendered = self.inputs.render(case.model, case.query)
        if case.cte or case.comparison.is_ordered:
            from assay.execution.clauses import (
                is_sorted,
                up_to_cte,  # it imports sqlglot, which is slow
            )
        if case.cte:
            rendered = up_to_cte(rendered, case.cte, self._dialect)
        self.subject = rendered
        if case.table_after_run:
            rendered = table_after(Build(self.inputs, case.query), rendered)
        if case.comparison.is_ordered and not is_sorted(rendered, self._dialect):
            raise Failure(
                "The test expects an order, but the query has no `order by`, so rows may come in any order."
            )
        return rendered

    def _settle(
        self, rendered: Rendered, check: Callable[[Outcome], object], compared: Collection[str] | None
    ) -> None:
        self.rendered = rendered
        if self._job:
            self._job = replace(self._job, rendered=rendered)
        else:
            self._job = self.inputs.job(rendered, checks_spelling=True)
        question = Question(
            self._job,
            self._context.engine,
            compared,
            in_order=self._case.comparison.is_ordered,
            expects_by_zone=bool(self._wanted and self._wanted.is_by_zone),
            is_of_mutant=self._is_mutant,
        )
        job = _verdict(question, check).job
        if job.mocks is not self._job.mocks:  # the guessed types did not bind
            self._job = replace(self._job, tables=job.tables, mocks=job.mocks)

    def _stored(self, outcome: Outcome) -> ResultSet:
        result = outcome.rows()
        if self.is_of_whole_model:
            check_storable(self._case.model, result.columns, self._context.engine.dialect)
        return result

    def _transformed(self, rendered: Rendered, compared: Collection[str] | None) -> Rendered:
        listed = {name.lower(): sql for name, sql in self._case.comparison.transformations.items()}
        if not (wanted := listed.keys() if compared is None else listed.keys() & compared):
            return rendered
        cells = []
        for column in self.inputs.describe(rendered):
            name, key = self._dialect.quote(column.name), column.name.lower()
            cells.append(f"{listed[key].replace('##column##', name)}\nas {name}" if key in wanted else name)
        return wrapped(rendered, "with _assay_plain as (", f") select {', '.join(cells)} from _assay_plain")

    def _expect_rows(self, fixture: Fixture) -> None:
        subject = self._subject()
        wanted = self._wanted = self._wanted or Wanted(fixture, self._job_of, self._context.engine)
        compared = {name_key(name) for name in wanted.rows().columns}
        by_zone: list[Difference] = []

        def check(outcome: Outcome) -> None:
            if difference := self._difference(wanted, outcome):
                by_zone.extend([difference] * varies_only_the_zone(outcome))
                runs = len(self._case.runs)
                failure = Failure(f"After run {runs}: " * (runs > 1) + difference.summary)
                failure.difference = difference
                raise failure

        try:
            self._settle(self._transformed(subject, compared), check, compared)
        except Failure as failure:
            # It fails in each zone that was tried, but differently, so it may be right in the user's own.
            if failure.difference and any(each.wrong_cells != by_zone[0].wrong_cells for each in by_zone[1:]):
                failure.message += f"\n{UNTRIED_ZONE}"
            raise

    def _expect_full_refresh(self, wanted: FullRefresh) -> None:
        from assay.unit.full_refresh import both_tables, difference_between, explained

        self.rendered = self._subject()
        self._job = self.inputs.job(self.rendered, checks_spelling=True)
        last, full = (
            likeliest_table(self._job, self._context),
            full_refresh(self.inputs.scenario, self._context),
        )
        self._other_runs.append(full)

        def check(outcome: Outcome) -> None:
            if difference := difference_between(outcome, wanted, self._case.model):
                failure = Failure(explained(difference, len(self._case.runs), full), wanted.position)
                failure.difference = difference
                raise failure

        _verdict(replace(both_tables(wanted, last, full), is_of_mutant=self._is_mutant), check)

    def _expect_data_tests(self, names: Setting[Sequence[str]]) -> None:
        from assay.unit.data_tests.of_model import check_data_tests, chosen_data_tests

        case, context = self._case, self._context
        tests = chosen_data_tests(context.project, case.model, names)
        self.rendered = self._subject()
        if self._job:
            self._job = replace(self._job, rendered=self.rendered)
        else:
            self._job = self.inputs.job(self.rendered, checks_spelling=True)
        made, table = likeliest_table(self._job, context)
        check_storable(case.model, table.columns, self._dialect)
        output = stored_mock(case.model, table, made)
        self._report(check_data_tests(tests, case, context, output, is_of_mutant=self._is_mutant))

    def _report(self, breaches: Sequence[Breach]) -> None:
        for breach in breaches:
            if breach.is_error:
                raise Failure(breach.message)
        self._data_warnings = self._data_warnings or [breach.message for breach in breaches]

    def _job_of(self, fixture: Query | Sql) -> Job:
        query = self._transformed(self.inputs.fixture_sql(fixture), None)
        stands_alone = isinstance(fixture, Sql) and not query.reads  # so no table need be made
        return Job(query, session=self.inputs.session) if stands_alone else self.inputs.job(query)

    def _difference(self, wanted: Wanted, outcome: Outcome) -> Difference | None:
        actual, session = self._stored(outcome), outcome.job.session
        fixture, converter = wanted.rows(session.time_zone), self._context.converter(session, is_input=False)
        try:
            engine = self._context.engine.under(Session(time_zone=session.time_zone))
            expected = typed_expectation(fixture, actual.columns, engine, converter)
        except MisfitCell as misfit:
            no_rows = f"The model gives no rows, and the test expects {len(fixture.rows):,}."
            raise Failure(misfit.message if actual.rows else no_rows, misfit.position) from None
        rows = [tuple([row[place] for place in expected.places]) for row in actual.rows]
        if not self._context.project.target.warehouse.stores_any_array and self.is_of_whole_model:
            check_arrays(self._case.model, ResultSet(expected.columns, rows))
        comparison, types = self._case.comparison, [column.type for column in expected.columns]
        find = compare_in_order if comparison.is_ordered else compare
        mismatches = find(expected.rows, rows, types, self._tolerances(expected))
        return Difference(expected, rows, mismatches, comparison) if mismatches else None

    def _tolerances(self, expected: Expected) -> dict[int, Decimal]:
        names = [column.name.lower() for column in expected.columns]
        tolerances = {}
        for name, tolerance in self._case.comparison.tolerances.items():
            if name.lower() not in names:
                raise AssayError(
                    f"No column '{name}' is expected.{did_you_mean(name, names)}", tolerance.position
                )
            index = names.index(name.lower())
            if (type_ := expected.columns[index].type).kind not in NUMBERS:
                raise AssayError(
                    f"A tolerance is for numbers, but '{name}' is {type_.name}.", tolerance.position
                )
            tolerances[index] = tolerance.value
        return tolerances

    def _expect_error(self, expected: ExpectedError) -> None:
        """A fault in the test itself, a limit or a lost connection is never the error that was meant."""
        inputs = self.inputs  # outside the block below, as its faults are the test's

        def check_error(raised: AssayError) -> None:
            error = raised.error if isinstance(raised, ErrorUnderGuesses) else raised
            is_from_template = type(error) is AssayError and self.rendered is None
            is_from_sql = type(error) is SqlError and not inputs.is_mock(error.table)
            if not is_from_template and not is_from_sql:
                raise raised
            if expected.text.lower() not in error.message.lower():
                raise Failure(f"The model raises another error: {error.message}", expected.position)

        def check(outcome: Outcome) -> None:
            try:
                count = len(self._stored(outcome).rows)
            except AssayError as raised:
                return check_error(raised)
            rows = f"{count:,} row{'s' * (count != 1)}"
            raise Failure(f"The model raises no error. It gives {rows}.", expected.position)

        try:
            subject = self._subject()
        except AssayError as raised:
            return check_error(raised)
        return self._settle(subject, check, ())

    def _check_says_which_run(self) -> None:
        case = self._case
        is_told = case.overrides.macros.keys() & {"is_incremental", "dbt.is_incremental"}
        if (
            not is_told
            and case.unmocked is Unmocked.REFUSED
            and _ASKS_IF_INCREMENTAL in case.model.entry["depends_on"]["macros"]
        ):
            raise AssayError(
                "The model calls is_incremental(), so the test must say which run it is. "
                "Add 'overrides: {macros: {is_incremental: false}}', or true."
            )
