"""Gathers what the page's sections draw on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from assay.adequacy.coverage import ModelCoverage, chosen_models, measure
from assay.adequacy.survey import Progress
from assay.dbt.options import ProjectOptions
from assay.errors import AssayError, Position
from assay.project.load import load_project
from assay.project.model import Project
from assay.report.artifacts import RUN_FILE, FreshnessRun, Run, read_freshness, read_run
from assay.report.checks import PROBLEMS, Check, Checks
from assay.report.graph import Graph
from assay.report.history import HISTORY_FILE, PastRun, record
from assay.report.stored import AskEach, Stored, read_stored
from assay.unit.result import Result
from assay.unit.runner import Runner
from assay.unit.suite import list_tests


@dataclass(frozen=True)
class Request:
    options: ProjectOptions
    ask_each: AskEach
    rows: int  # the most for one test; with 0, nothing connects
    results: Path | None = None  # the folder of dbt's artifacts
    history: Path | None = None
    with_source: bool = True
    progress: Progress = lambda steps, total, label: steps


@dataclass(frozen=True)
class Facts:
    project: Project
    request: Request
    run: Run | None
    freshness: FreshnessRun | None
    tests: Sequence[Check]
    sources: Sequence[Check]
    problems: Sequence[Check]
    counts: Mapping[str, int]  # of the data tests, by status
    stored: Mapping[str, Stored]
    history: Sequence[PastRun]

    @cached_property
    def unit_run(self) -> tuple[list[Result], list[ModelCoverage]] | None:
        """None if the unit tests could not run."""
        try:
            tests = list_tests(self.project)
            models = chosen_models(self.project, tests) if tests else []
            return measure(Runner(self.project), tests, models, self.request.progress)
        except AssayError:
            return None

    @property
    def caveat(self) -> str:
        """Why the results say less than they seem to."""
        run = self.run
        if run is None:
            return "There are no results from dbt. Run `dbt build` or `dbt test`, then make the report again."
        if not run.has_tested:
            command = f"dbt {run.command}{' --empty' * run.is_empty}"
            return (
                f"The last dbt command was `{command}`, which tests no data. "
                "Make the report straight after `dbt build` or `dbt test`."
            )
        return (
            "The tables were built from a sample, so the checks saw only part of the data." * run.is_sampled
        )


def gather(project: Project, request: Request) -> Facts:
    folder = request.results or project.cache_dir.parent
    run, freshness = read_run(folder), read_freshness(folder)
    if run:
        _check_origin(project, request.options, run, Position(str(folder / RUN_FILE)))
    elif request.results and not freshness:
        raise AssayError(
            f"There is no {RUN_FILE} in {folder}. Give --results the folder that dbt wrote it to."
        )
    graph = Graph(project)
    checks = Checks(project, graph)
    tests, sources = checks.data_tests(run), list(checks.sources(freshness))
    problems = [each for each in (*tests, *checks.failed_builds(run), *sources) if each.status in PROBLEMS]
    problems.sort(key=lambda each: (PROBLEMS.index(each.status), -len(each.affects)))
    counts = Counter(test.status for test in tests)
    tested = run if counts["not_run"] < len(tests) else None
    file = request.history or project.root / HISTORY_FILE
    history = record(file, project.name, project.target.name, tested, counts)
    stored = {}
    if tested and request.rows:
        stored = read_stored(project, graph, tested, problems, request.rows, request.ask_each)
    return Facts(project, request, run, freshness, tests, sources, problems, counts, stored, history)


def _check_origin(project: Project, options: ProjectOptions, run: Run, position: Position) -> None:
    packages = {[*key.split("."), ""][1] for key in run.results}
    if run.has_tested and packages and packages.isdisjoint(project.packages):
        raise AssayError(
            f"These results are not from the project '{project.name}'. Run `dbt build`.", position
        )
    target = run.target
    if target is None and options.target and project.target.profiles_dir:
        target = load_project(replace(options, target=None), with_nodes=False).target.name
    if target not in (None, project.target.name):
        raise AssayError(
            f"These results are from the target '{target}', not '{project.target.name}'. "
            f"Pass --target {target}.",
            position,
        )
