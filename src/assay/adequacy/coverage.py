"""Branch coverage of models by their unit tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from assay.adequacy.survey import WHOLE_MODEL, Branch, Key, Progress, Surveyor, merge, models_of
from assay.project.model import Node, Project
from assay.project.selection import Selector
from assay.unit.case import Listing
from assay.unit.result import Result
from assay.unit.runner import Runner
from assay.workspace.cache import digest


@dataclass(frozen=True)
class ModelCoverage:
    model: Node
    branches: Sequence[Branch]
    is_tested: bool
    unreachable: Sequence[Branch] = ()  # these two kinds are left out of `branches`
    accepted: Sequence[Branch] = ()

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
    accepted = runner.project.settings.accepted_branches
    return results, sorted(
        (_finished(m, found[m.unique_id], accepted) for m in models), key=lambda each: each.model.path
    )


def on_lines(measured: Sequence[ModelCoverage], lines: Mapping[str, Container[int]]) -> list[ModelCoverage]:
    """Only the branches on these lines. A changed model that no test runs always has an uncovered one."""
    kept = []
    for each in (each for each in measured if each.model.path in lines):
        branches = [b for b in each.branches if b.kind == "model" or b.line in lines[each.model.path]]
        if not branches and not each.is_tested:
            branches = [Branch(1, "model", "a run of this model")]
        if branches:
            kept.append(ModelCoverage(each.model, branches, each.is_tested))
    return kept


def _finished(model: Node, found: dict[Key, Branch], accepted: Container[str]) -> ModelCoverage:
    """A model with no branch has one, which any test covers."""
    whole = replace(found.pop(WHOLE_MODEL, Branch(1, "model", "")), missing="a run of this model")
    counted, unreachable, excused = [], [], []
    for branch in named_branches(model, found).values():
        if branch.is_covered or (branch.is_possible and branch.name not in accepted):
            counted.append(branch)
        elif branch.is_possible:
            excused.append(branch)
        else:
            unreachable.append(branch)
    return ModelCoverage(model, counted or [whole], whole.is_covered, unreachable, excused)


def named_branches(model: Node, found: Mapping[Key, Branch]) -> dict[Key, Branch]:
    """In the order of the file. Users keep the names in assay.yml, so they must not change."""

    def place(key: Key) -> tuple[int, bool, int, int]:
        return found[key].line, isinstance(key[0], str), 0 if isinstance(key[0], str) else key[0], key[2]

    named, seen = dict[Key, str](), Counter[str]()
    for key in sorted(found, key=place):
        seen[content := f"{found[key].identity}\n{found[key].kind}"] += 1
        identity = f"{content}\n{seen[content]}"
        named[key] = f"{model.label}-{found[key].kind}-{digest(identity.encode())[:6]}"
    return {
        key: replace(found[key], name=named[key]) for key in sorted(found, key=lambda key: found[key].line)
    }


def stale_acceptances(project: Project, measured: Sequence[ModelCoverage]) -> Iterator[str]:
    used = {branch.name for each in measured for branch in each.accepted}
    left_out = {node.label for node in project.nodes.values()} - {each.model.label for each in measured}
    for name, (_, position) in project.settings.accepted_branches.items():
        if name not in used and name.rsplit("-", 2)[0] not in left_out:
            yield f"{position}: No branch '{name}' is uncovered. Remove it."
