"""Every data test, source and failed build, with what became of it. Only dbt's word `pass` is a pass."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from assay.audit.tables import label_of
from assay.english import count_of
from assay.project.model import Project
from assay.report import wording
from assay.report.artifacts import FreshnessRun, NodeResult, Run, SourceResult
from assay.report.graph import Entry, Exposure, Graph, config_of

PROBLEMS = ("failed", "errored", "warned")  # the gravest first
_TEST_STATUSES = {"pass": "passed", "warn": "warned", "fail": "failed", "error": "errored"}
_SOURCE_STATUSES = {"pass": "passed", "warn": "warned", "error": "failed", "runtime error": "errored"}
_IN_LOG = "dbt's log has the reason."


@dataclass(frozen=True)
class Check:
    unique_id: str
    name: str
    status: str  # "passed", "not_run" or one of PROBLEMS
    headline: str
    note: str = ""
    subject: str = ""  # the table or tables
    description: str = ""
    subject_description: str = ""
    owner: str = ""
    affects: Sequence[Exposure] = ()


class Checks:
    def __init__(self, project: Project, graph: Graph) -> None:
        self._project, self._graph = project, graph

    def data_tests(self, run: Run | None) -> list[Check]:
        results = run.results if run and run.has_tested else {}
        tests = {key: entry for key, entry in self._graph.entries.items() if key.startswith("test.")}
        checks = [self._test(entry, results.get(key), bool(results)) for key, entry in tests.items()]
        for key, result in results.items():
            # A failure does not go away because its test was edited after the run.
            if key.startswith("test.") and key not in tests and result.status in ("fail", "warn", "error"):
                name, note = key.split(".")[2], "It has been changed or removed since the run."
                headline = f"The check “{name}” did not pass"
                checks.append(Check(key, name, _TEST_STATUSES[result.status], headline, note))
        return sorted(checks, key=lambda check: (check.subject, check.name))

    def failed_builds(self, run: Run | None) -> Iterator[Check]:
        if run is None or run.command not in ("build", "run", "seed", "snapshot", "retry", "test"):
            return
        for key, result in run.results.items():
            kind, _, name = key.split(".", 2)
            if kind == "test" or result.status not in ("error", "fail", "partial success"):
                continue
            if node := self._project.nodes.get(key):
                note = f"It may be missing or out of date. {_IN_LOG}"
                yield self._about(
                    Check(key, name, "errored", f"{label_of(node)} could not be built", note), [key]
                )
            else:
                what = {"unit_test": "unit test", "operation": "hook"}.get(kind, kind)
                yield Check(key, name, "errored", f"The {what} {name} did not succeed in dbt's run", _IN_LOG)

    def sources(self, run: FreshnessRun | None) -> Iterator[Check]:
        """dbt leaves a source out of its results when the query fails."""
        results = run.results if run else {}
        when = f"Checked {run.finished_at:%d %b %Y, %H:%M} UTC." if run else ""
        for key, node in sorted(self._project.nodes.items()):
            limits = _freshness_limits(node.entry)
            if node.resource_type == "source" and (limits or key in results):
                status, headline = _freshness(results.get(key))
                yield self._about(Check(key, "freshness", status, headline, limits, description=when), [key])

    def _test(self, test: Entry, result: NodeResult | None, has_run_others: bool) -> Check:
        status = _TEST_STATUSES.get(result.status, "not_run") if result else "not_run"
        headline, note = wording.expectation(test), ""
        if result is None:
            note = "It was not part of this run." * has_run_others
        elif status == "not_run":
            note = "It was skipped, as an earlier step failed." * (result.status == "skipped")
        elif status == "errored":
            headline, note = f"The check “{headline}” could not run", f"Its result is unknown. {_IN_LOG}"
        elif status != "passed":
            headline = wording.finding(test, result.failures)
        key = test["unique_id"]
        description = str(test.get("description") or config_of(test).get("description") or "")
        check = Check(key, test["name"], status, headline, note, description=description)
        subjects = self._subjects(test)
        return replace(self._about(check, subjects), owner=self._graph.owner([key, *subjects]))

    def _subjects(self, test: Entry) -> list[str]:
        """A relationship also reads the table that it points to, which is not at fault."""
        parents = [key for key in self._graph.parents(test["unique_id"]) if key in self._project.nodes]
        if test.get("attached_node") in parents:
            return [test["attached_node"]]
        tested = str(((test.get("test_metadata") or {}).get("kwargs") or {}).get("model"))
        source = re.search(r"source\(.*?'\)", tested)
        return [key for key in parents if source and self._project.nodes[key].call == source[0]] or parents

    def _about(self, check: Check, subjects: Sequence[str]) -> Check:
        nodes = [self._project.nodes[key] for key in subjects]
        return replace(
            check,
            subject=", ".join(map(label_of, nodes)),
            subject_description=nodes[0].entry.get("description") or "" if len(nodes) == 1 else "",
            owner=self._graph.owner(subjects),
            affects=self._graph.affected(subjects),
        )


def _freshness(result: SourceResult | None) -> tuple[str, str]:
    if result is None:
        return "not_run", "It was not checked, or the check could not run"
    status = _SOURCE_STATUSES.get(result.status, "errored")
    if status == "errored":
        return status, "The age of the data could not be checked"
    if result.age_seconds is None:
        return status, "No data has arrived"
    return status, f"The newest data was {wording.duration(result.age_seconds)} old"


def _freshness_limits(source: Entry) -> str:
    limits = source.get("freshness") or config_of(source).get("freshness") or {}
    return " ".join(
        f"{verb} after {count_of(limit['count'], limit['period'])}."
        for key, verb in (("warn_after", "Warns"), ("error_after", "Fails"))
        if (limit := limits.get(key)) and limit.get("count") is not None and limit.get("period")
    )
