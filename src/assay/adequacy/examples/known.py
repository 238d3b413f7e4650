"""What the tests that a project has already reach and catch."""

from __future__ import annotations

from collections.abc import Sequence

from assay.adequacy.examples.findings import Known
from assay.adequacy.mutation import MutantStatus, Mutation
from assay.adequacy.survey import Key, Progress, Surveyor, tests_that_may_run
from assay.core.errors import AssayError
from assay.project.model import Node, Project
from assay.unit.result import Status
from assay.unit.runner import Runner
from assay.unit.suite import list_tests

_NOTICED = (MutantStatus.CAUGHT, MutantStatus.TIMEOUT)


def known_of(project: Project, models: Sequence[Node], progress: Progress) -> dict[str, Known]:
    """By unique id."""
    if not (tests := tests_that_may_run(project, list_tests(project), models)):
        return {}
    reached: dict[str, set[Key]] = {}
    failing: dict[str, Known] = {}
    passed: set[str] = set()
    for each in Surveyor(Runner(project), models, in_full=False).run(tests, progress):
        if each.result and each.result.status is Status.FAIL:
            message = f"The test {each.result.test.name} fails, so the model may be wrong. Fix that first."
            for reach in each.reaches:
                failing.setdefault(reach.model, Known(problem=AssayError(message, each.result.position)))
        if not each.result or each.result.status is not Status.PASS:
            continue
        passed.add(each.result.test.unique_id)
        for reach in each.reaches:
            covered = (key for key, branch in reach.branches.items() if branch.is_covered)
            reached.setdefault(reach.model, set()).update(covered)
    tested = [model for model in models if reached.get(model.unique_id) and model.unique_id not in failing]
    mutation = Mutation(project, tested, progress, [test for test in tests if test.unique_id in passed])
    mutation.run_unmutated()
    noticed = [each.mutant for each in mutation.run() if each.status in _NOTICED]
    return {
        key: Known(frozenset(keys), frozenset(mutant.name for mutant in noticed if mutant.model == key))
        for key, keys in reached.items()
    } | failing
