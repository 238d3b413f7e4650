"""`assay lint`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from assay.cli import completion
from assay.cli.loading import load, load_branch, or_default, selected
from assay.cli.options import format_option, preset_option, project_options, selection_options, since_option
from assay.cli.output import terminal
from assay.cli.output.baseline import how_to_commit
from assay.cli.output.lint import line_of, render
from assay.cli.parsing import SelectingCommand
from assay.core.english import count_of
from assay.core.errors import AssayError
from assay.dbt.layout import PROJECT_FILE, find_root, path_from
from assay.dbt.options import ProjectOptions
from assay.edit.apply import apply
from assay.edit.baseline import BASELINE_FILE, baseline_change
from assay.edit.journal import recover
from assay.lint.registry import rule_named
from assay.lint.run import LintRun, Request, lint_project
from assay.project.model import Project
from assay.reparse.load import load_project
from assay.workspace.base import Workspace


@click.command("lint", cls=SelectingCommand)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@preset_option()
@click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="RULE",
    shell_complete=completion.rules,
    help="Run only this rule. Repeat it for more.",
)
@click.option("--fix", is_flag=True, help="Apply the safe fixes, which do not change what dbt builds.")
@click.option(
    "--unsafe-fixes", is_flag=True, help="Also apply the fixes that change what dbt builds, and show them."
)
@click.option("--diff", is_flag=True, help="Show the fixes, and write nothing.")
@click.option(
    "--write-baseline",
    is_flag=True,
    help=f"Save the current findings in {BASELINE_FILE}, so that only new ones fail.",
)
@click.option("--no-baseline", is_flag=True, help="Also show the findings that are in the baseline.")
@click.option(
    "--explain", metavar="RULE", shell_complete=completion.rules, help="Describe a rule, with examples."
)
@selection_options
@since_option("the findings in changed files, and those that are new")
@format_option("json", "github", "sarif")
@project_options
def command(
    options: ProjectOptions,
    paths: tuple[Path, ...],
    preset: str | None,
    rules: tuple[str, ...],
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    write_baseline: bool,
    no_baseline: bool,
    explain: str | None,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    since: str | None,
    output_format: str,
) -> None:
    """Check for likely mistakes, and for conventions.

    PATHS are files or folders. With none, it checks the whole project.

    \b
    Examples:
      assay lint
      assay lint models/marts/orders.sql --preset ona
      assay lint --fix --diff
      assay lint --since origin/main
    """
    if explain:
        from assay.lint.reference import explain as explanation

        click.echo(explanation(rule_named(explain)))
        return
    is_fixing = fix or unsafe_fixes or diff
    if write_baseline and (paths or rules or select or exclude or is_fixing or since is not None):
        raise click.UsageError(
            "--write-baseline checks the whole project, and fixes nothing. "
            "Leave out paths, and the options that select or fix."
        )
    options = replace(options, project_dir=_root(options, paths))
    if is_fixing and options.manifest:
        raise click.UsageError("assay checks each fix by parsing the project again. Leave out --manifest.")
    for note in recover(find_root(options.project_dir)):
        terminal.notice(note)
    project = load(options)
    select = select if paths or write_baseline else or_default(project, select, exclude)
    files = _files(project, paths, select, exclude)
    branch = None if since is None else load_branch(project, options, since)
    if branch and is_fixing:
        files = set(branch.files) if files is None else files & branch.files
    request = Request(preset, files, rules, uses_baseline=not (no_baseline or write_baseline))
    if is_fixing:
        run = _fix(options, request, output_format, unsafe=unsafe_fixes, write=not diff)
    elif branch:
        from assay.lint.since import lint_branch

        if branch.why_incomparable:
            terminal.notice(f"Showing every finding. {branch.why_incomparable}")
        run = lint_branch(branch, request)
    else:
        run = lint_project(project, request)
    if write_baseline:
        keys = (each.key for each in run.findings)
        apply(project.root, [baseline_change(project.workspace, "lint", keys, run.rules_off)])
        written = count_of(len(run.findings), "finding")
        terminal.notice(f"Wrote {written} to {BASELINE_FILE}. {how_to_commit(project.root)}")
        run = replace(run, findings=(), in_baseline=run.findings)
    # A diff is alone on standard output, so that it can be piped to `git apply`.
    click.echo(render(run, output_format), err=diff and output_format == "text")
    click.get_current_context().exit(int(any(each.severity == "error" for each in run.findings)))


def _root(options: ProjectOptions, paths: Sequence[Path]) -> Path:
    """pre-commit runs at the top of a repository, which the project may be below."""
    above = (folder for path in paths for folder in (path.resolve(), *path.resolve().parents))
    holding = next((folder for folder in above if (folder / PROJECT_FILE).is_file()), None)
    is_inside = any((folder / PROJECT_FILE).is_file() for folder in (Path.cwd(), *Path.cwd().parents))
    return find_root(options.project_dir or (None if is_inside else holding))


def _files(
    project: Project, paths: Sequence[Path], select: Sequence[str], exclude: Sequence[str]
) -> set[str] | None:
    found = [path if path.exists() else project.root / path for path in paths]
    for path, full in zip(paths, found, strict=True):
        if not full.exists():
            is_node = any(node.name == str(path) for node in project.nodes.values())
            raise AssayError(f"There is no file or folder {path}.{f' To select, write -s {path}' * is_node}")
    named = {path_from(project.root, path.resolve()) for path in found}
    files = None
    if named and "." not in named:
        own = (file.path for file in project.packages[project.name].files)
        folders = tuple(f"{path}/" for path in named)
        files = named | {path for path in own if path.startswith(folders)}
    if select or exclude:
        chosen = {node.path for node in selected(project, select, exclude, "node")}
        files = chosen if files is None else files & chosen
    return files


def _fix(
    options: ProjectOptions, request: Request, output_format: str, *, unsafe: bool, write: bool
) -> LintRun:
    from assay.lint.fixes.rounds import fix_project

    def lint_again(workspace: Workspace) -> LintRun:
        notice = partial(terminal.notice, "Checking the fixes with dbt.")
        return lint_project(load_project(options, notice, workspace=workspace), request)

    outcome = fix_project(find_root(options.project_dir), lint_again, unsafe=unsafe, write=write)
    if unsafe or not write:
        terminal.print_diff(outcome.diff, err=output_format != "text")
    for reported, reason in outcome.refused:
        click.echo(f"{line_of(reported)}\n  Not fixed: {reason}", err=True)
    fixed = f"{'Fixed' if write else 'Would fix'} {count_of(len(outcome.fixed), 'finding')}."
    terminal.notice(fixed if outcome.fixed else f"There is no {'' if unsafe else 'safe '}fix to make.")
    return outcome.remaining
