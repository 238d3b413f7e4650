"""`assay dry-run`."""

from __future__ import annotations

import json
import textwrap
import time
from collections import Counter
from collections.abc import Sequence

import click

from assay.cli.loading import load, load_branch, or_default, say_reach, selected
from assay.cli.options import format_option, project_options, selection_options, since_option
from assay.cli.output import terminal
from assay.cli.output.baseline import how_to_commit
from assay.cli.output.github import annotation
from assay.cli.output.places import place_keys
from assay.cli.output.progress import with_progress
from assay.cli.output.test_results import badge, excerpt, suggest_target, summary_of
from assay.cli.parsing import SelectingCommand
from assay.core.english import count_of
from assay.dbt.options import ProjectOptions
from assay.dry_run.baseline import compare, keys_of
from assay.dry_run.outcome import Outcome
from assay.dry_run.run import DryRun, is_checked
from assay.edit.baseline import BASELINE_FILE, Key, baseline_change, read_baseline
from assay.project.data_tests import data_test_nodes
from assay.project.model import Project
from assay.unit.result import Status


@click.command("dry-run", cls=SelectingCommand)
@selection_options
@since_option()
@format_option("json", "github")
@click.option(
    "--verbose",
    "-v",
    is_flag=True,
    help="List every result, and each undeclared column that assay assumed to exist.",
)
@click.option(
    "--write-baseline",
    is_flag=True,
    help=f"Save the current problems in {BASELINE_FILE}, so that only new ones fail.",
)
@click.option("--no-baseline", is_flag=True, help="Also show the problems that are in the baseline.")
@project_options
def command(
    options: ProjectOptions,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    since: str | None,
    output_format: str,
    verbose: bool,
    write_baseline: bool,
    no_baseline: bool,
) -> None:
    """Find broken columns before the warehouse does.

    It compiles every model, snapshot and data test, and checks the column names and types in the SQL. It also
    checks the columns named in YAML and configs. You need no tests and no warehouse.

    \b
    Examples:
      assay dry-run
      assay dry-run -s stg_orders+
      assay dry-run --since origin/main
      assay dry-run --write-baseline
    """
    if write_baseline and (select or exclude or since is not None):
        raise click.UsageError(
            "--write-baseline checks the whole project. Leave out --select, --exclude and --since."
        )
    started = time.perf_counter()
    project = load(options)
    baseline = (
        Counter[Key]() if no_baseline or write_baseline else read_baseline(project.workspace, "dry-run")
    )
    select = select if write_baseline else or_default(project, select, exclude)
    nodes = selected(project, select, exclude, "model", is_checked, data_tests=data_test_nodes(project))
    if since is not None:
        from assay.changes.reach import reached_among

        branch = load_branch(project, options, since)
        among, nodes = len(nodes), reached_among(branch, nodes)
        say_reach(branch, len(nodes), among, "node")
    outcomes = list(with_progress(DryRun(project).check_all(nodes), len(nodes), "Binding"))
    outcomes = [outcome for outcome in outcomes if outcome.is_worth_listing] or outcomes
    if write_baseline:
        baseline = _write_baseline(project, outcomes)
    compared = compare(outcomes, baseline, is_whole_project=not (select or exclude) and since is None)
    accepted = compared.in_baseline
    warnings = sum(len(outcome.warnings) for outcome in compared.outcomes)
    notes = [f"{len(accepted):,} in the baseline"] * bool(accepted)
    notes += [count_of(warnings, "warning")] * bool(warnings)
    outcomes = list(compared.outcomes)
    statuses = [outcome.status for outcome in outcomes]
    summary = summary_of(statuses, time.perf_counter() - started, ", ".join(notes))
    summary = summary if outcomes or accepted else "There is nothing to check."
    _warn_of_stale(compared.stale, verbose)
    if output_format == "json":
        results = [_as_json(outcome) | {"in_baseline": False} for outcome in outcomes]
        results += [_as_json(outcome) | {"in_baseline": True} for outcome in accepted]
        stale = [{"path": path, "message": message} for path, _, message in compared.stale]
        click.echo(json.dumps({"results": results, **({"stale": stale} if stale else {})}))
    elif output_format == "github":
        click.echo(
            "\n".join([*(line for outcome in outcomes for line in _annotations(outcome, project)), summary])
        )
    else:
        blocks = [
            _as_text(outcome, project)
            for outcome in outcomes
            if verbose or outcome.problems or outcome.warnings
        ]
        click.echo("\n".join([*blocks, *_assumptions(outcomes, verbose), summary]))
    suggest_target(project.target, statuses)
    click.get_current_context().exit(int(any(outcome.status is not Status.PASS for outcome in outcomes)))


def _write_baseline(project: Project, outcomes: Sequence[Outcome]) -> Counter[Key]:
    from assay.edit.apply import apply

    keys = keys_of(outcomes)
    apply(project.root, [baseline_change(project.workspace, "dry-run", keys)])
    terminal.notice(
        f"Wrote {count_of(len(keys), 'problem')} to {BASELINE_FILE}. {how_to_commit(project.root)}"
    )
    if errors := Counter(outcome.resource_type for outcome in outcomes if outcome.status is Status.ERROR):
        counts = ", ".join(count_of(count, kind) for kind, count in errors.items())
        terminal.warn(f"It accepts errors in {counts}. --no-baseline shows them.")
    return Counter(keys)


def _warn_of_stale(stale: Sequence[Key], verbose: bool) -> None:
    if stale:
        lines = [terminal.printable(f"  {path}: {message}") for path, _, message in stale]
        if not verbose and lines[10:]:
            lines[10:] = [f"  and {len(lines) - 10:,} more; --verbose lists all"]
        head = (
            f"The baseline holds {count_of(len(stale), 'stale problem')}, which this run did not find. "
            "Run `assay dry-run --write-baseline` to update it. "
            "Until then, the check still passes if such a problem comes back."
        )
        terminal.warn("\n".join([head, *lines]))


def _as_json(outcome: Outcome) -> dict[str, object]:
    problems, warnings = (
        [{**place_keys(each.position), "message": each.message, "about": each.about} for each in listed]
        for listed in (outcome.problems, outcome.warnings)
    )
    assumptions = [
        f"Assumed that {table} has: {', '.join(names)}." if names else f"Assumed that {table} exists."
        for table, names in outcome.assumed.items()
    ]
    also = [f"{each.position}: {each.message}" for each in outcome.problems[1:]]
    message = "\n".join([*(each.message for each in outcome.problems[:1]), *also, *assumptions])
    first = problems[0] if problems else {"path": outcome.path, "line": 1}
    named = {"model": outcome.model, "resource_type": outcome.resource_type, "status": outcome.status.value}
    return {
        **named,
        **first,
        "message": message,
        "problems": problems,
        "warnings": warnings,
        "assumed": outcome.assumed,
    }


def _annotations(outcome: Outcome, project: Project) -> list[str]:
    title = f"{outcome.status.value}: {outcome.model}"
    return [
        annotation("error", project.root, each.position, title, each.message) for each in outcome.problems
    ] + [
        annotation("warning", project.root, each.position, outcome.model, each.message)
        for each in outcome.warnings
    ]


def _as_text(outcome: Outcome, project: Project) -> str:
    lines = []
    for problem in outcome.problems:
        lines += [f"{terminal.style(str(problem.position), fg='cyan')}: {problem.message}"]
        lines += excerpt(project, problem.position)
    for warning in outcome.warnings:
        label = terminal.style("warning:", fg="yellow")
        lines += [f"{terminal.style(str(warning.position), fg='cyan')}: {label} {warning.message}"]
    body = "".join(f"\n{textwrap.indent(line, '  ')}" for line in lines)
    kind = "" if outcome.resource_type == "model" else terminal.style(f" ({outcome.resource_type})", dim=True)
    return f"{badge(outcome.status)} {outcome.model}{kind}{body}" + "\n" * bool(lines)


def _assumptions(outcomes: Sequence[Outcome], verbose: bool) -> list[str]:
    by_table: dict[str, dict[str, None]] = {}
    for outcome in outcomes:
        for table, names in outcome.assumed.items():
            by_table.setdefault(table, {}).update(dict.fromkeys(names))
    if not by_table:
        return []
    shown = sorted(by_table)[: None if verbose else 10]
    lines = [
        f"  {table}: {textwrap.shorten(', '.join(by_table[table]), 10**6 if verbose else 70)}".removesuffix(
            ": "
        )
        for table in shown
    ]
    more = [f"  and {len(by_table) - len(shown):,} more tables; --verbose lists all"] * (
        len(shown) < len(by_table)
    )
    head = (
        "Nothing declares these, so assay assumed them. `assay generate sources` declares a source's columns."
    )
    return [terminal.style(line, dim=True) for line in (head, *lines, *more, "")]
