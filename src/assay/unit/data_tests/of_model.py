"""`expect: {data_tests: true}`: a model's own data tests, on its output."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from assay.core.errors import AssayError, Position, Unsupported
from assay.core.suggest import did_you_mean
from assay.execution.context import RunContext
from assay.execution.data_tests import Breach, run_data_test
from assay.execution.doubts.doubt import InDoubt
from assay.execution.given import Mock, Scenario, Setting, Unmocked
from assay.execution.job import NotGiven
from assay.project.model import Node, Project
from assay.project.places import Places
from assay.sql.problems import Code, SqlError
from assay.unit.data_tests.finding import own_data_tests, position_of


def chosen_data_tests(project: Project, model: Node, names: Setting[Sequence[str]]) -> list[Node]:
    """All of the model's, if `names` is empty."""
    own = own_data_tests(project, model)
    if not own:
        remedy = "Add some under its 'data_tests' in YAML, or expect 'rows'."
        raise AssayError(f"'{model.name}' has no data test that is enabled. {remedy}", names.position)
    for name in names.value:
        if all(test.name != name for test in own):
            hint = did_you_mean(name, (test.name for test in own))
            hint = hint or f" It has: {', '.join(test.name for test in own)}."
            raise AssayError(f"'{model.name}' has no data test '{name}'.{hint}", names.position)
    return [test for test in own if not names.value or test.name in names.value]


def check_data_tests(
    tests: Sequence[Node],
    scenario: Scenario,
    context: RunContext,
    output: Mock,
    *,
    is_of_mutant: bool,
) -> list[Breach]:
    """The failures together as one, or else the warnings. `output` stands for the model's table."""
    model, warnings, failures = scenario.model, [], []
    given = (*(mock for mock in scenario.given if mock.node != model), output)
    macros = {key: value for key, value in scenario.overrides.macros.items() if key != "dbt.is_incremental"}
    overrides = replace(scenario.overrides, macros=macros | {"is_incremental": False})
    shared = replace(scenario, given=given, overrides=overrides, unmocked=Unmocked.RUN, runs=())
    unjudged: list[tuple[Node, AssayError]] = []
    for test in tests:
        try:
            breach = run_data_test(replace(shared, model=test), context, is_of_mutant=is_of_mutant)
        except InDoubt as unsure:
            if unsure.doubt.is_a_bug:
                failures.append(f"{test.name} may fail. {unsure.message}")
            else:
                unjudged.append((test, unsure))
        except AssayError as error:
            unjudged.append((test, error))
        else:
            if breach and breach.is_error:
                failures.append(breach.message)
            elif breach:
                warnings.append(replace(breach, message=f"The data test {breach.message}"))
        if failures and is_of_mutant:
            break
    said = [_why_not(test, error, model, context) for test, error in unjudged]
    if failures:
        count = f"{len(failures):,} of {len(tests):,} data test{'s' * (len(tests) != 1)}"
        lines = [f"{count} fail{'s' * (len(failures) == 1)}.", *failures, *said]
        return [Breach("\n".join(lines), is_error=True)]
    if unjudged:
        test, worst = min(unjudged, key=lambda pair: isinstance(pair[1], Unsupported))
        said += ["To run only the others, list their names under 'data_tests'."] * (
            len(unjudged) < len(tests)
        )
        worst.message, worst.position = "\n".join(said), _place(test, worst, context.project)
        raise worst
    return warnings


def _why_not(test: Node, error: AssayError, model: Node, context: RunContext) -> str:
    message = error.message
    if isinstance(error, NotGiven):
        message = message.replace("The model reads", "It needs", 1)
    is_unknown = isinstance(error, SqlError) and error.code is Code.UNKNOWN_COLUMN
    if is_unknown and context.schemas.of(model).is_open:
        message += " If the model takes that column from an input with *, add it to the input's rows."
    return f"The data test {test.name} was not checked. {message}"


def _place(test: Node, error: AssayError, project: Project) -> Position:
    if error.position and error.position.line:
        return error.position
    return position_of(project, Places(project), test)
