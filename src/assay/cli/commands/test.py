"""`assay test`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.loading import load, load_branch, or_default, say_reach
from assay.cli.options import format_option, project_options, selection_options, since_option
from assay.cli.output import terminal
from assay.cli.output.progress import with_progress
from assay.cli.output.test_printer import Printer
from assay.cli.parsing import SelectingCommand
from assay.dbt.options import ProjectOptions
from assay.dbt.program import find_program
from assay.project.model import Project
from assay.unit.runner import Runner
from assay.unit.suite import NoTests, Selection, select_tests

if TYPE_CHECKING:
    from assay.adequacy.coverage import ModelCoverage
    from assay.unit.on_warehouse import WarehouseRunner


@click.command("test", cls=SelectingCommand)
@selection_options
@since_option()
@click.option(
    "--watch", is_flag=True, help="Keep running. When you save a file, run the tests that it affects."
)
@click.option("--update", is_flag=True, help="Rewrite the expected rows of failing tests, and show the diff.")
@click.option(
    "--engine",
    type=click.Choice(["local", "warehouse"]),
    default="local",
    help="Where the SQL runs: offline (the default), or as read-only queries on your dbt target.",
)
@click.option("--coverage", is_flag=True, help="Also list the branches of the SQL that no test reaches.")
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help="Exit 1 if coverage is below this percentage. Implies --coverage.",
)
@click.option(
    "--cobertura", type=click.Path(dir_okay=False, path_type=Path), help="Write coverage to this XML file."
)
@format_option("json", "junit", "github")
@click.option("--show-sql", is_flag=True, help="Print the SQL that ran, with its inputs and their types.")
@click.option("--verbose", "-v", is_flag=True, help="List every test, with what its model logged.")
@project_options
def command(
    options: ProjectOptions,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    since: str | None,
    watch: bool,
    update: bool,
    engine: str,
    coverage: bool,
    fail_under: float | None,
    cobertura: Path | None,
    output_format: str,
    show_sql: bool,
    verbose: bool,
) -> None:
    """Run unit tests, with no warehouse.

    \b
    Examples:
      assay test
      assay test -s orders --watch
      assay test -s orders --update
      assay test --coverage --fail-under 90
      assay test --since origin/main
      assay test --format junit > results.xml
    """
    if watch and engine == "warehouse":
        raise click.UsageError("--watch runs only on the local engine. Leave out --engine warehouse.")
    if update and (watch or engine == "warehouse"):
        raise click.UsageError("--update works only in a single offline run. Leave out --watch and --engine.")
    coverage = coverage or fail_under is not None or cobertura is not None
    if coverage and (watch or engine == "warehouse"):
        raise click.UsageError("Coverage works only in a single offline run. Leave out --watch and --engine.")
    if watch and since is not None:
        raise click.UsageError("--watch already chooses the tests that each save affects. Leave out --since.")
    if watch:
        from assay.cli.watch import watch as keep_testing

        keep_testing(options, select, exclude, Printer(output_format, verbose), show_sql)
        return
    started = time.perf_counter()
    project = load(options)
    select = or_default(project, select, exclude)
    branch = None if since is None else load_branch(project, options, since)
    is_local = engine == "local"
    selection = _selection(
        project, select, exclude, for_coverage=coverage, for_branch=branch is not None, with_seeds=is_local
    )
    if branch:
        from assay.changes.reach import reached_tests

        reached = reached_tests(branch, selection.tests)
        has_seeds = any(test.is_of_seed for test in selection.tests)
        say_reach(branch, len(reached), len(selection.tests), "test" if has_seeds else "unit test")
        selection = Selection(
            reached, selection.warnings, [t for t in selection.disabled if t.position.path in branch.files]
        )
    updates = None
    if update:
        from assay.cli.updating import update_tests

        updates = update_tests(project, [t for t in selection.tests if not t.is_of_seed], output_format)
        if any(each["updated"] for each in updates):
            project = load(options)
            chosen, again = (
                {test.unique_id for test in selection.tests},
                select_tests(project, select, exclude, with_seeds=True),
            )
            selection = replace(again, tests=[test for test in again.tests if test.unique_id in chosen])
    may_be_empty = selection.may_be_empty or coverage or branch is not None
    printer = Printer(output_format, verbose, selection.disabled, updates, may_be_empty)
    for warning in selection.warnings:
        terminal.warn(warning)
    runner = Runner(project, keep_sql=show_sql) if is_local else _on_warehouse(project, options, show_sql)
    if coverage and isinstance(runner, Runner):
        from assay.adequacy.coverage import chosen_models, measure, on_lines, stale_acceptances
        from assay.changes.lines import changed_lines

        models = chosen_models(project, selection.tests, select, exclude)
        lines = changed_lines(branch, models) if branch else None
        models = [model for model in models if lines is None or model.path in lines]
        results, measured = measure(runner, selection.tests, models, with_progress)
        stale = list(stale_acceptances(project, measured))
        measured = measured if lines is None else on_lines(measured, lines)
        has_passed = printer.print(project, results, started, measured)
        for warning in stale:
            terminal.warn(warning)
        has_passed &= _is_enough(measured, project, fail_under, cobertura)
    else:
        has_passed = printer.run(runner, selection.tests, started)
    click.get_current_context().exit(0 if has_passed else 1)


def _selection(
    project: Project,
    select: Sequence[str],
    exclude: Sequence[str],
    *,
    for_coverage: bool,
    for_branch: bool,
    with_seeds: bool,
) -> Selection:
    """Models with no test have a coverage all the same, and a branch need not reach a test."""
    try:
        return select_tests(project, select, exclude, with_seeds=with_seeds)
    except NoTests as error:
        if not (for_coverage or for_branch):
            raise
        from assay.adequacy.coverage import chosen_models

        if not chosen_models(project, (), select, exclude):
            raise
        return Selection((), [error.message])


def _is_enough(
    measured: Sequence[ModelCoverage], project: Project, fail_under: float | None, cobertura: Path | None
) -> bool:
    from assay.adequacy.coverage import totals
    from assay.cli.output.coverage import as_cobertura

    if cobertura:
        terminal.write_output(cobertura, as_cobertura(measured, project.root).encode())
    covered, total = totals(measured)
    if fail_under is not None and not 100 * covered >= fail_under * total:  # no share reaches nan
        terminal.notice(
            f"Coverage is {terminal.percent(covered, total)}, and --fail-under is {fail_under:g}."
        )
        return False
    return True


def _on_warehouse(project: Project, options: ProjectOptions, show_sql: bool) -> WarehouseRunner:
    from assay.unit.on_warehouse import WarehouseRunner

    @contextmanager
    def progress(total: int) -> Iterator[Callable[[], object]]:
        queries = "1 query" if total == 1 else f"{total:,} queries"
        terminal.notice(f"Sending {queries} through dbt to the target '{project.target.name}'.")
        steps = with_progress(range(total), total, "Querying")
        yield lambda: next(steps, None)
        list(steps)  # takes the bar away

    return WarehouseRunner(project, find_program(options.dbt), keep_sql=show_sql, progress=progress)
