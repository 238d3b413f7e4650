"""Gathers what the page's sections draw on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from assay.adequacy.coverage import ModelCoverage, chosen_models, measure
from assay.adequacy.survey import Progress
from assay.core.errors import AssayError, Position
from assay.dbt.options import ProjectOptions
from assay.project.model import Project
from assay.reparse.load import load_project
from assay.report.artifacts import RUN_FILE, FreshnessRun, Run, read_freshness, read_run
from assay.report.builds import Builds, with_offline_results
from assay.report.checks import PROBLEMS, Check, Checks
from assay.report.edits import Edits
from assay.report.graph import Graph, config_of
from assay.report.history import HISTORY_FILE, PastRun, record
from assay.report.personal import without_personal_results
from assay.report.stored import AskEach, Stored, read_stored, stores_failures
from assay.report.wording import heading
from assay.unit.result import Result
from assay.unit.runner import Runner
from assay.unit.suite import list_tests

UnitRun = tuple[list[Result], list[ModelCoverage]]


@dataclass(frozen=True)
class Request:
    options: ProjectOptions
    ask_each: AskEach
    rows: int  # the most for one test; with 0, nothing connects
    results: Path | None = None  # the folder of dbt's artifacts
    history: Path | None = None
    with_source: bool = False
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
    unit_run: UnitRun | None  # None if the unit tests could not run

    @property
    def stale(self) -> list[str]:
        return list(dict.fromkeys(table for problem in self.problems for table in problem.stale))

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
    folder = request.results or project.target_dir
    run, freshness = read_run(folder), read_freshness(folder)
    if run:
        _check_origin(project, request.options, run, Position(str(folder / RUN_FILE)))
    elif request.results and not freshness:
        raise AssayError(
            f"There is no {RUN_FILE} in {folder}. Give --results the folder that dbt wrote it to."
        )
    graph = Graph(project)
    run = run and without_personal_results(project, graph, run)
    checks = Checks(project, graph, request.with_source)
    tested = run if run and run.has_tested and run.results else None
    edit_of = Edits(project, graph, tested, folder).of if tested else lambda _: ""
    tests, sources = checks.data_tests(run, edit_of), list(checks.sources(freshness))
    problems = Builds(project, graph, checks, run).problems(
        [each for each in tests if each.status in PROBLEMS]
    )
    problems += [each for each in sources if each.status in PROBLEMS]
    problems.sort(key=lambda each: (not each.stale, PROBLEMS.index(each.status), -len(each.affects)))
    counts = Counter(test.status for test in tests)
    statuses = {each.unique_id: each.status for each in problems}
    file = request.history or project.root / HISTORY_FILE
    # The history keeps a run as it was first reported. The trend shows it as the rest of this page does.
    history = [
        replace(each, counts=counts, problems=statuses)
        if tested and each.invocation_id == tested.invocation_id
        else each
        for each in record(file, project.name, project.target.name, tested, counts, statuses)
    ]
    stored = _stored(project, graph, tested, problems, request) if tested else {}
    unit_run = _run_unit_tests(project, request)
    problems = with_offline_results(problems, unit_run[0] if unit_run else [])
    return Facts(
        project, request, run, freshness, tests, sources, problems, counts, stored, history, unit_run
    )


def _run_unit_tests(project: Project, request: Request) -> UnitRun | None:
    try:
        tests = list_tests(project)
        return measure(
            Runner(project), tests, chosen_models(project, tests) if tests else [], request.progress
        )
    except AssayError:
        return None


def _stored(
    project: Project, graph: Graph, run: Run, problems: Sequence[Check], request: Request
) -> dict[str, Stored]:
    """For each data test that found rows: the rows, or how to get them."""
    found = read_stored(project, graph, run, problems, request.rows, request.ask_each) if request.rows else {}
    for check in problems:
        key = check.unique_id
        if not key.startswith("test.") or check.status == "errored" or not (test := graph.entries.get(key)):
            continue
        if kept := found.get(key):
            names = {
                name: heading(test, name, at, request.with_source) for at, name in enumerate(kept.columns, 1)
            }
            found[key] = replace(
                kept, columns=[names[n] for n in kept.columns], masked=[names.get(n, n) for n in kept.masked]
            )
        elif stores_failures(test, run):
            found[key] = Stored(["Its rows were stored, but this report was made with `--rows 0`."])
        else:
            # The test's own `store_failures: false` wins over the flag.
            flag = ", or run `dbt build --store-failures`" * (config_of(test).get("store_failures") is None)
            remedy = f"To see them here, set `store_failures: true` on the test{flag}."
            found[key] = Stored([f"Its rows were not stored. {remedy}"])
    return found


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
