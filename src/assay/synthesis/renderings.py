"""The subjects of a model: one for each rendering that reaches more of its Jinja."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from assay.core.errors import AssayError, Unsupported
from assay.engine.base import LIKELIEST
from assay.execution.context import RunContext
from assay.execution.run import inputs_for
from assay.project.model import Node
from assay.render.interface import Overrides, Rendered
from assay.render.sandbox import arms_of
from assay.sql.problems import SqlError
from assay.synthesis.probing import Probe, at_time
from assay.synthesis.space.inputs import ModelInputs
from assay.synthesis.space.space import Space
from assay.synthesis.subject import CLOCKS, Subject
from assay.synthesis.switches import switched

_MOST_SUBJECTS = 8


def subjects_of(model: Node, context: RunContext) -> list[Subject]:
    """The plainest first. Raises an `AssayError` if the model cannot run whatever its rows."""
    source = context.project.read(model.path)
    is_incremental = model.materialized == "incremental"
    # A test must give the same SQL in a later run, which has another id and may have other --vars.
    plain = Overrides(
        {"is_incremental": False} if is_incremental else {},
        {name: value for name, value in context.project.cli_vars.items() if name in source},
    )
    plain = replace(
        plain, macros={**plain.macros, **({"invocation_id": "run_1"} if "invocation_id" in source else {})}
    )
    found = [subject_of(model, context, plain)]
    if is_incremental or "is_incremental" in source:
        with suppress(AssayError):  # the other run is still worth its tests
            later = subject_of(
                model, context, replace(plain, macros={**plain.macros, "is_incremental": True})
            )
            found += [later] * ((later.sql, later.rendered.arms) != (found[0].sql, found[0].rendered.arms))
    reached, count = set().union(*(each.rendered.arms for each in found)), len(arms_of(source))
    for subject in found:
        for overrides in switched(source, subject.overrides):
            if len(reached) == count or len(found) == _MOST_SUBJECTS:
                return found
            with suppress(AssayError):
                if not Probe(model, context, overrides, CLOCKS[0]).rendered.arms <= reached:
                    other = subject_of(model, context, overrides)
                    found.append(other)
                    reached |= other.rendered.arms
    return found


def subject_of(model: Node, context: RunContext, overrides: Overrides) -> Subject:
    probe = Probe(model, context, overrides, CLOCKS[0])
    subject = Subject(
        probe.rendered,
        Space(()),
        context.engine,
        probe.names,
        model,
        probe.nodes,
        probe.overrides,
        context.zone,
    )

    def as_a_test_has_it(now: datetime) -> Rendered:
        scenario = subject.scenario(subject.space.plain_example())
        return inputs_for(replace(scenario, overrides=at_time(scenario.overrides, now)), context).render(
            model
        )

    inputs = ModelInputs(probe.rendered.sql, probe.nodes, probe.schemas, context)
    subject = replace(
        subject, space=inputs.space(partial(problem_with, subject), probe.listed, probe.queried)
    )
    if probe.listed or probe.queried:
        subject = replace(subject, rendered=as_a_test_has_it(CLOCKS[0]))
    if as_a_test_has_it(CLOCKS[1]).sql != subject.sql:
        subject = replace(subject, by_clock={now: as_a_test_has_it(now) for now in CLOCKS})
    try:
        subject.job(subject.space.plain_example()).describe(context.engine)
    except SqlError as error:
        if probe.queries:
            cause = "The model's Jinja writes its SQL from rows in the warehouse, which cannot be guessed."
            raise Unsupported(cause, error.position) from None
        raise
    return subject


def problem_with(subject: Subject, space: Space) -> AssayError | None:
    """What stops its query on plain rows of that space."""
    try:
        replace(subject, space=space).job(space.plain_example()).run(subject.engine.under(LIKELIEST))
    except AssayError as error:
        return error
    return None
