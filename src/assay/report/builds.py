"""What went wrong in a build, and which tables dbt left as they were because of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from assay.audit.tables import label_of
from assay.core.english import count_of
from assay.project.model import REFABLE, Project
from assay.report.artifacts import Run
from assay.report.checks import IN_LOG, Check, Checks
from assay.report.graph import Graph
from assay.unit.result import Result, Status

SKIPPED = "skipped"  # the id of the problem for tables whose cause is not in the results
_BUILDING_COMMANDS = ("build", "run", "seed", "snapshot", "retry", "test")
_OFFLINE = {
    Status.PASS: "It passed when assay ran it for this report, without the warehouse. Either the code has "
    "changed since, or the fault shows only under dbt, as when a table that the test reads is not built yet.",
    Status.FAIL: "It also failed when assay ran it for this report, without the warehouse.",
    Status.ERROR: "assay could not run it for this report. `assay test` gives the reason.",
    Status.UNSUPPORTED: "assay could not run it again without the warehouse.",
}


def dbt_id(result: Result) -> str:
    """To dbt, a file of `dbt_unit_testing` blocks is one data test."""
    key = result.test.unique_id
    is_block = result.test.position.path.endswith(".sql")
    return key.removeprefix("unit_").rpartition(".")[0] if is_block else key


def with_offline_results(problems: Sequence[Check], results: Sequence[Result]) -> list[Check]:
    """A unit test that went wrong under dbt has one entry, which gives both verdicts."""
    worst_last = sorted(results, key=lambda result: result.status is not Status.PASS)
    notes = {
        dbt_id(each): f"{_OFFLINE[each.status]} {each.difference.summary if each.difference else ''}"
        for each in worst_last
    }
    return [replace(each, note=f"{each.note} {notes.get(each.unique_id, '')}".strip()) for each in problems]


class Builds:
    def __init__(self, project: Project, graph: Graph, checks: Checks, run: Run | None) -> None:
        self._project, self._graph, self._checks = project, graph, checks
        self._results = run.results if run and run.command in _BUILDING_COMMANDS else {}
        self._skipped = {
            key
            for key, result in self._results.items()
            if result.status == "skipped" and key.startswith(tuple(f"{kind}." for kind in REFABLE))
            if key not in project.nodes or project.nodes[key].materialized != "ephemeral"
        }

    def problems(self, tests: Sequence[Check]) -> list[Check]:
        """The given problems of data tests, then the build's own, each with the tables that it held back."""
        causes = [*tests, *self._failures()]
        held = [self._held_back(each) for each in causes]
        found = [self._with_stale(each, keys) for each, keys in zip(causes, held, strict=True)]
        if rest := self._skipped.difference(*held):
            hooks = [each.name for each in causes if each.unique_id.startswith("operation.")]
            cause = (
                f"The hook {hooks[0]} failed."
                if hooks
                else "dbt stopped early, as `--fail-fast` makes it do."
            )
            note = f"{cause if causes else 'dbt skipped this part of the run.'} {IN_LOG}"
            found.append(self._with_stale(Check(SKIPPED, "", "errored", not_rebuilt(len(rest)), note), rest))
        return found

    def _failures(self) -> Iterator[Check]:
        for key, result in self._results.items():
            kind, _, name = key.split(".", 2)
            if kind == "test" or result.status not in ("error", "fail", "partial success"):
                continue
            if node := self._project.nodes.get(key):
                note = f"It may be missing or out of date. {IN_LOG}"
                check = Check(key, name, "errored", f"{label_of(node)} could not be built", note)
                yield self._checks.about(check, [key])
            elif kind == "unit_test":
                name = name.partition(".")[2]
                status, verb = (
                    ("failed", "failed") if result.status == "fail" else ("errored", "could not run")
                )
                headline = f"The unit test “{name.replace('_', ' ')}” {verb} under dbt"
                note = f"A unit test runs the code on made-up data. {IN_LOG}"
                yield self._checks.about(Check(key, name, status, headline, note), self._tested_by(key))
            else:
                what = "hook" if kind == "operation" else kind
                yield Check(key, name, "errored", f"The {what} {name} did not succeed in dbt's run", IN_LOG)

    def _tested_by(self, unit_test: str) -> list[str]:
        _, package, model, name = unit_test.split(".", 3)
        versions = [key for key in self._project.nodes if key.startswith(f"model.{package}.{model}.v")]
        named = [key for key in versions if name.endswith(f"_v{self._project.nodes[key].version}")]
        return [key for key in (f"model.{package}.{model}", *named) if key in self._project.nodes]

    def _held_back(self, cause: Check) -> set[str]:
        key, graph = cause.unique_id, self._graph
        if not self._skipped or cause.status == "warned":
            return set()
        if key.startswith("unit_test."):
            return self._skipped & graph.with_descendants(self._tested_by(key))
        if key.startswith("test.") and key in graph.entries:
            # dbt makes a node wait for a test only if all that the test reads is upstream of that node.
            below = [graph.with_descendants([parent]) - {parent} for parent in graph.parents(key)]
            return self._skipped.intersection(*below) if below else set()
        return self._skipped & graph.with_descendants([key])

    def _with_stale(self, check: Check, keys: set[str]) -> Check:
        if not keys:
            return check
        nodes = self._project.nodes
        in_order = [key for key in self._results if key in keys]
        known = [key for key in in_order if key in nodes]
        return replace(
            check,
            stale=[label_of(nodes[key]) if key in nodes else key.split(".", 2)[2] for key in in_order],
            own_owner=check.own_owner or self._graph.owner(known),
            affects=sorted({*check.affects, *self._graph.affected(known)}),
        )


def not_rebuilt(count: int) -> str:
    return f"{count_of(count, 'table')} {'was' if count == 1 else 'were'} not rebuilt"
