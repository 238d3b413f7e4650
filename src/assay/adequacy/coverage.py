"""Branch coverage of models by their unit tests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from assay.adequacy.survey import WHOLE_MODEL, Branch, Key, Progress, Surveyor, merge, models_of
from assay.project.model import Node, Project
from assay.project.selection import Selector
from assay.unit.case import Listing
from assay.unit.result import Result
from assay.unit.runner import Runner


@dataclass(frozen=True)
class ModelCoverage:
    model: Node
    branches: Sequence[Branch]
    is_tested: bool

    @property
    def covered(self) -> int:
        return sum(branch.is_covered for branch in self.branches)


def totals(models: Sequence[ModelCoverage]) -> tuple[int, int]:
    return sum(model.covered for model in models), sum(len(model.branches) for model in models)


def chosen_models(
    project: Project, tests: Sequence[Listing], select: Sequence[str] = (), exclude: Sequence[str] = ()
) -> list[Node]:
    """The project's own selected models, with or without tests, and whatever the tests are of."""
    selected = Selector(project).select(select, exclude)
    own = {key for key in selected if key.startswith(f"model.{project.name}.")}
    return models_of(project, own.union(*(test.parents for test in tests)))


def measure(
    runner: Runner, tests: Sequence[Listing], models: Sequence[Node], progress: Progress
) -> tuple[list[Result], list[ModelCoverage]]:
    found: dict[str, dict[Key, Branch]] = {model.unique_id: {} for model in models}
    results = []
    for each in Surveyor(runner, models, in_full=False).run(tests, progress):
        if each.result:
            results.append(each.result)
        for reach in (*each.reaches, *each.unreached):
            for key, branch in reach.branches.items():
                merge(found[reach.model], key, branch)
    return results, sorted(
        (_finished(m, found[m.unique_id]) for m in models), key=lambda each: each.model.path
    )


def _finished(model: Node, found: dict[Key, Branch]) -> ModelCoverage:
    """A model with no branch has one, which any test covers."""
    whole = replace(found.pop(WHOLE_MODEL, Branch(1, "model", "")), missing="a run of this model")
    return ModelCoverage(
        model, sorted(found.values(), key=lambda branch: branch.line) or [whole], whole.is_covered
    )
