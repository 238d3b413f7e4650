"""Finds the model that a user named, and the test whose inputs to use."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath

from assay.core.english import listed
from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.execution.context import RunContext
from assay.execution.given import Query, Rows, Sql
from assay.execution.materializations.build import Build
from assay.execution.materializations.step import table_after
from assay.project.model import Node, Project
from assay.render.names import table_name
from assay.show.sample import Sample
from assay.unit.attempt import Attempt
from assay.unit.case import Case, Listing
from assay.unit.result import Status
from assay.unit.runner import Runner
from assay.unit.suite import list_tests

KINDS = ("model", "snapshot")
_MOST_NAMED = 3


def find_model(project: Project, typed: str) -> Node:
    """By name, as `name.v2` or `package.name`, or by path."""
    models = [node for node in project.nodes.values() if node.resource_type in KINDS]
    path = PurePath(typed).as_posix()
    found = [node for node in models if path in (node.label, f"{node.package}.{node.label}", node.path)]
    if found := [node for node in found if node.package == project.name] or found:
        if found[1:]:
            names = listed([f"{node.package}.{node.label}" for node in found])
            raise AssayError(f"'{typed}' is ambiguous. It may mean {names}.")
        return found[0]
    if not any(node.name == typed for node in (*project.nodes.values(), *project.disabled)):
        hint = did_you_mean(typed, (node.label for node in models))
        raise AssayError(f"There is no model or snapshot '{typed}'.{hint}")
    if (node := project.ref(typed, None, None, project.name)).resource_type not in KINDS:
        raise AssayError(
            f"'{typed}' is a {node.resource_type}, which has no SQL. Its rows are in {node.path}."
        )
    return node


def tested_sample(model: Node, name: str | None, runner: Runner) -> Sample | None:
    """None if no test is named, and the model has none."""
    every = list_tests(runner.project)
    own = [
        test for test in every if model.unique_id in test.parents and test.model in (model.name, model.label)
    ]
    if name is not None:
        test = _named(name, model, own, every)
        return _sample(test, f"On the inputs of the test '{test.name}' ({test.position}).", runner.context)
    if not (chosen := _most_telling(own, runner)):
        return None
    test, why = chosen
    note = f"On the inputs of the test '{test.name}' ({test.position})"
    if others := [f"'{each.name}'" for each in own if each is not test]:
        note += f", {why}. To use another test, pass --test with its name: {listed(others, _MOST_NAMED)}"
    return _sample(test, f"{note}.", runner.context)


def _named(name: str, model: Node, own: Sequence[Listing], every: Sequence[Listing]) -> Listing:
    found = [test for test in own if name in (test.name, str(test.position))]
    if len(found) == 1:
        return found[0]
    if found:
        places = ", ".join(str(test.position) for test in found)
        raise AssayError(
            f"Several tests are named '{name}'. Pass one of these locations to --test: {places}."
        )
    if other := next((test for test in every if test.name == name and test.model != model.name), None):
        raise AssayError(f"'{name}' is a test of {other.model or 'no model'}, not of {model.label}.")
    hint = (
        did_you_mean(name, (test.name for test in own))
        if own
        else " To use generated rows, leave out --test."
    )
    raise AssayError(f"{model.label} has no test '{name}'.{hint}")


def _most_telling(tests: Sequence[Listing], runner: Runner) -> tuple[Listing, str] | None:
    """A user who looks inside a model is most likely after the test that fails."""
    cases, broken = [], []
    for test in tests:
        try:
            case = test.load()
        except AssayError:
            broken.append(test)
            continue
        if not case.query and case.model.resource_type in KINDS:
            cases.append((test, case))
    if len(cases) <= 1:
        return next(((test, "the only one that fits") for test in [*(t for t, _ in cases), *broken]), None)
    for test, _ in cases:
        if runner.run(test).status in (Status.FAIL, Status.ERROR):
            return test, "the first that fails"
    test, _ = min(cases, key=lambda each: (not _expects_rows(each[1]), bool(each[1].cte)))
    return test, "and no test fails"


def _expects_rows(case: Case) -> bool:
    return bool(case.expect.rows) if isinstance(case.expect, Rows) else isinstance(case.expect, Query | Sql)


def _sample(test: Listing, note: str, context: RunContext) -> Sample:
    try:
        case = test.load()
        inputs = Attempt(case, context).inputs
        rendered = inputs.render(case.model, case.query)
    except AssayError as error:
        error.position = error.position or test.position
        raise
    read = {node.call: node for node in map(context.project.nodes.__getitem__, rendered.reads)}
    if any(mock.node == case.model for mock in inputs.scenario.given):
        read["this"] = case.model
    return Sample(
        case.model,
        rendered,
        context.engine,
        inputs.job,
        {call: table_name(context.project, node) for call, node in read.items()},
        [note, *[f"This is the last of its {len(case.runs)} runs."] * (len(case.runs) > 1)],
        test,
        case.cte.value if case.cte else None,
        (lambda: table_after(Build(inputs, case.query), rendered)) if case.table_after_run else None,
    )
