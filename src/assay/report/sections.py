"""The page's sections, in order.

To add one, write a function here and the template `page/sections/<its name>.html`, which gets what the
function returns as its variables. A function that returns None leaves its section out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from assay.adequacy.coverage import ModelCoverage, totals
from assay.audit.saved_profiles import read_profiles
from assay.errors import AssayError
from assay.lint.run import Request, lint_project
from assay.report.artifacts import moment
from assay.report.checks import PROBLEMS
from assay.report.facts import Facts
from assay.unit.result import Result, Status

Data: TypeAlias = dict[str, Any] | None
_MOST_RUNS = 30
# A unit test's own message can quote its rows, so the page has words of its own.
_UNIT_STATUSES = {
    Status.FAIL: ("failed", "The result is not what the test expects."),
    Status.ERROR: ("errored", "`assay test` gives the reason."),
    Status.UNSUPPORTED: ("not_run", "It needs the warehouse."),
    Status.PASS: ("passed", ""),
}


@dataclass(frozen=True)
class Section:
    title: str
    data: Callable[[Facts], Data]

    @property
    def name(self) -> str:
        return self.data.__name__


SECTIONS: list[Section] = []


def section(title: str) -> Callable[[Callable[[Facts], Data]], None]:
    return lambda data: SECTIONS.append(Section(title, data))


@section("Needs attention")
def problems(facts: Facts) -> Data:
    return {"checks": facts.problems, "stored": facts.stored} if facts.problems else None


@section("Did not run")
def not_run(facts: Facts) -> Data:
    checks = [test for test in facts.tests if test.status == "not_run"]
    return {"checks": checks} if checks else None


@section("Trend")
def trend(facts: Facts) -> Data:
    runs = facts.history[-_MOST_RUNS:]
    troubled = [sum(run.counts[status] for status in PROBLEMS) for run in runs]
    return {"runs": runs, "troubled": troubled, "drawn": PROBLEMS} if runs else None


@section("Freshness")
def freshness(facts: Facts) -> Data:
    checks = sorted(facts.sources, key=lambda check: check.status == "passed")
    return {"checks": checks, "run": facts.freshness} if checks else None


@section("Passed")
def passed(facts: Facts) -> Data:
    checks = [test for test in facts.tests if test.status == "passed"]
    return {"checks": checks} if checks else None


@section("Unit tests")
def unit_tests(facts: Facts) -> Data:
    if facts.unit_run is None:
        return {"results": [], "counts": {}}
    if not facts.unit_run[0]:
        return None
    results = sorted(facts.unit_run[0], key=lambda result: list(_UNIT_STATUSES).index(result.status))
    listed = [_unit_result(result) for result in results]
    return {"results": listed, "counts": Counter(each["status"] for each in listed)}


def _unit_result(result: Result) -> dict[str, Any]:
    status, note = _UNIT_STATUSES[result.status]
    note = result.difference.summary if result.difference else note
    return {"test": result.test, "status": status, "note": note}


@section("Coverage")
def coverage(facts: Facts) -> Data:
    if not facts.unit_run or not (models := facts.unit_run[1]):
        return None
    listed = [
        (each, _annotated(facts, each) if facts.request.with_source and each.is_tested else [])
        for each in models
    ]
    return {"models": listed, "totals": totals(models)}


def _annotated(facts: Facts, model: ModelCoverage) -> list[tuple[str, str, list[str]]]:
    """Each line of the file, with its status and what its branches lack."""
    lines = []
    for number, text in enumerate(facts.project.read(model.model.path).rstrip().split("\n"), 1):
        own = [branch for branch in model.branches if branch.line == number]
        gaps = [branch.message for branch in own if not branch.is_covered]
        status = "" if not own else "passed" if not gaps else "warned" if len(gaps) < len(own) else "failed"
        lines.append((text, status, gaps))
    return lines


@section("Conventions")
def lint(facts: Facts) -> Data:
    try:
        run = lint_project(facts.project, Request())
    except AssayError:
        return {"run": None}
    findings = sorted(run.findings, key=lambda each: each.severity)
    return {"run": run, "findings": findings, "rules": Counter(each.rule for each in findings).most_common(5)}


@section("Table profiles")
def profiles(facts: Facts) -> Data:
    tables = [{**each, "at": moment(each["profiled_at"])} for each in read_profiles(facts.project)]
    return {"tables": tables} if tables else None
