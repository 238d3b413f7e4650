"""Searches for the rows that each model's tests lack, and records a test of each find."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from assay.adequacy.examples.findings import Findings, Found, Known, Raised
from assay.adequacy.examples.known import known_of
from assay.adequacy.examples.model import examples_for
from assay.adequacy.hopeless import Hopeless
from assay.adequacy.mutants import Mutant
from assay.adequacy.survey import Branch, Progress
from assay.core.errors import AssayError, Position, own_fault
from assay.engine.values import Value
from assay.execution.context import RunContext
from assay.execution.deadline import OutOfTime, check_deadline, within
from assay.execution.given import Scenario
from assay.generate.recorded.entry import Recorded, record_test, shown_rows
from assay.generate.recorded.names import description_for, names_for
from assay.project.model import Node, Project
from assay.synthesis.columns import columns_behind, inputs_of
from assay.synthesis.limit import TimeLimit, search_context
from assay.synthesis.results import names_of
from assay.synthesis.subject import CLOCKS

_SLOW = 4  # times the usual, for a test whose types are in doubt
_GRACE = 3  # seconds past the limit, in which tests that were found are still written


@dataclass(frozen=True)
class Problem:
    position: Position
    message: str
    rows: str = ""  # as YAML, if it is these rows that make the model fail


@dataclass
class Outcome:
    """The counts include what the model's earlier tests do. One that was skipped has no branches."""

    model: str
    tests: list[Recorded] = field(default_factory=list)
    branches: int = 0
    mutants: int = 0
    unreached: list[Branch] = field(default_factory=list)
    missed: list[Mutant] = field(default_factory=list)
    hopeless: Mapping[str, Hopeless] = field(default_factory=dict)  # some of the missed, by name
    raised: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # why it, or a part of it, has no tests
    is_cut_short: bool = False


def record_models(
    project: Project, models: Sequence[Node], seconds: float, progress: Progress, *, in_sql: bool = False
) -> list[Outcome]:
    known, context = known_of(project, models, progress), search_context(project)

    def work(model: Node) -> Iterator[Outcome]:
        _ = context.schemas  # bad settings stop the run here, instead of failing each model
        yield record_model(model, context, known.get(model.unique_id, Known()), seconds, in_sql)

    return list(progress(context.spread(work, models, in_workers=True), len(models), "Writing tests"))


def record_model(model: Node, context: RunContext, known: Known, seconds: float, in_sql: bool) -> Outcome:
    try:
        return _outcome(examples_for(model, context, known, seconds), context, in_sql)
    except AssayError as error:
        return Outcome(model.unique_id, problems=[_problem(error, model)])
    except Exception as error:  # not even a fault of ours may stop the other models
        message = own_fault(error, "model")
        return Outcome(model.unique_id, problems=[Problem(Position(model.path), message)])


def _outcome(findings: Findings, context: RunContext, in_sql: bool) -> Outcome:
    model = findings.model
    if findings.problem and not findings.found and len(findings.unreached) == findings.branches:
        return Outcome(model.unique_id, problems=[_problem(findings.problem, model)])
    outcome = Outcome(model.unique_id, [], findings.branches, findings.mutants)
    outcome.unreached, outcome.missed = list(findings.unreached), list(findings.missed)
    outcome.hopeless = findings.hopeless
    outcome.raised = [_raised(each, model, context) for each in findings.raised]
    outcome.problems = [_problem(findings.problem, model)] if findings.problem else []
    limit, slowest = TimeLimit(findings.seconds_left), _SLOW * findings.seconds_a_test
    for at, found in enumerate(findings.found, 1):
        left, later = limit.left(), (len(findings.found) - at) * findings.seconds_a_test
        try:
            with within(left + _GRACE if outcome.tests else math.inf):
                check_deadline()
                outcome.tests.append(
                    _recorded(found, context, in_sql, not limit.has_time_for(slowest + later))
                )
        except (AssayError, OutOfTime) as error:
            if isinstance(error, AssayError):
                outcome.problems.append(
                    Problem(Position(model.path), f"A test was left out. {error.message}")
                )
            outcome.unreached += found.branches
            outcome.missed += found.mutants
        slowest = max(slowest, left - limit.left())
    outcome.is_cut_short = findings.is_cut_short or limit.was_hit or limit.is_over()
    return outcome


def _recorded(found: Found, context: RunContext, in_sql: bool, is_hurried: bool) -> Recorded:
    scenario = found.subject.scenario(found.example)
    nulls = [each.removesuffix("_is_null") for each in found.words if each.endswith("_is_null")]
    fields = [field for table in found.subject.space.tables.values() for field in table.fields]
    blind = {field.name.lower() for field in fields if field.is_blind}
    expected = replace(found.result, rows=sorted(found.result.rows, key=_reading_order))
    settled = {
        (node.unique_id, field.name.lower()): field.type
        for name, node in found.subject.nodes.items()
        for field in found.subject.space.tables[name].read
    }
    test = record_test(
        scenario,
        expected,
        context,
        nulls=nulls,
        blind=blind,
        spare=_spare(found),
        settled=settled,
        in_sql=in_sql,
        is_hurried=is_hurried,
    )
    about, shown = _as_typed(found.about), _as_typed(column.name for column in found.result.columns)
    in_name, in_words = _run_words(scenario)
    places = [at for at, name in enumerate(shown) if name.lower() in found.about[:1]]
    gives = ["null" if row[at] is None else str(row[at]) for at in places for row in found.result.rows]
    shown = shown if found.result.rows else []
    description = description_for(about, shown, found.cases, found.mutants, in_words)
    if found.subject.reads_clock and (
        far := re.search(rf"\b({CLOCKS[-1].year - 1}|{CLOCKS[-1].year})-", test.body)
    ):
        description += f" A date in {far[1]} stands for a recent one: it will not grow old."
    if found.words and found.example.size:
        names = names_for(found.words, about, in_name, gives)
    elif about:  # with no input rows, there is no situation to name
        names = names_for([f"computes_{about[0]}".lower()], about, in_name)
    else:
        names = names_for([f"{scenario.model.name}_{in_name or 'on_a_typical_row'}"], about)
    return replace(test, names=names, description=description)


def _reading_order(row: Sequence[Value]) -> list[tuple[bool, int, str]]:
    return [(value is None, value if type(value) is int else 0, str(value)) for value in row]


def _spare(found: Found) -> set[tuple[str, str]]:
    subject = found.subject
    needed = inputs_of(subject, names_of(found.result)) | columns_behind(
        subject, subject.query.shape.filtered_by
    )
    return {
        (node.unique_id, field.name.lower())
        for name, node in subject.nodes.items()
        for field in subject.space.tables[name].read
        if field.not_null and (name, field.name) not in needed
    }


def _as_typed(columns: Iterable[str]) -> list[str]:
    return [name.lower() if name.isupper() else name for name in columns]


def _run_words(scenario: Scenario) -> tuple[str, str]:
    """What sets this rendering apart from the usual one: for a name, and for a sentence."""
    overrides, is_later = scenario.overrides, bool(scenario.overrides.macros.get("is_incremental"))
    values = {**overrides.vars, **overrides.env_vars}
    in_name = ["incremental"] * is_later + [f"with_{name}" for name in list(values)[:1]]
    in_words = ["on an incremental run"] * is_later + [f"with {' and '.join(values)} set"] * bool(values)
    return "_".join(in_name), " ".join(in_words)


def _raised(raised: Raised, model: Node, context: RunContext) -> Problem:
    rows = shown_rows(raised.subject.scenario(raised.example), context)
    return replace(_problem(raised.error, model), rows=rows)


def _problem(error: AssayError, model: Node) -> Problem:
    return Problem(error.position or Position(model.path), error.message)
