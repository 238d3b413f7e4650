"""`assay diff`."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.loading import announce_parse, load
from assay.cli.options import format_option, project_options, selection_options, time_limit_option
from assay.cli.output.baseline import how_to_commit
from assay.cli.output.progress import with_progress
from assay.cli.output.terminal import notice, printable, warn, write_output
from assay.cli.parsing import SelectingCommand
from assay.core.english import count_of
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.edit.baseline import BASELINE_FILE, baseline_change, read_baseline
from assay.project.model import Project
from assay.project.selection import Selector

if TYPE_CHECKING:
    from assay.diff.result import ModelDiff
    from assay.diff.versions import Versions


@click.command("diff", cls=SelectingCommand)
@click.argument("ref", required=False)
@selection_options
@format_option("json", "markdown", "github")
@click.option(
    "--summary",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the result to this file, as Markdown.",
)
@click.option("--save", is_flag=True, help="Accept the changes: save each untested example as a unit test.")
@click.option(
    "--write-baseline", is_flag=True, help=f"Accept the models that cannot be compared, in {BASELINE_FILE}."
)
@time_limit_option(10)
@click.option("--verbose", "-v", is_flag=True, help="Print every list in full.")
@project_options
def command(
    options: ProjectOptions,
    ref: str | None,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    output_format: str,
    summary: Path | None,
    save: bool,
    write_baseline: bool,
    seconds: float,
    verbose: bool,
) -> None:
    """Show what a branch changes, with example rows.

    It runs the old and the new SQL of each changed model on the same rows. The old SQL comes from the last
    commit that your branch shares with REF (default: the main branch). You need no tests and no warehouse.

    It exits 1 if a model is broken, cannot be compared, or returns different rows and no unit test covers
    that change.

    \b
    Examples:
      assay diff
      assay diff HEAD -s orders
      assay diff --save
      assay diff origin/main --format markdown
    """
    from assay.changes.branch import Branch
    from assay.cli.output.diff import formats, text
    from assay.cli.output.diff.words import Report
    from assay.diff.run import Diff, with_baseline
    from assay.diff.seeds import edited_seeds

    if options.manifest:
        raise click.UsageError(
            "diff parses the project at two commits, so it needs dbt. Leave out --manifest."
        )
    started = time.perf_counter()
    project = load(options)
    branch = Branch(project, options, ref, announce_parse)
    diff = Diff(branch, seconds, records=save)
    diffs = diff.compare(_selection(diff.versions, select, exclude), with_progress)
    diffs = _saved(project, diffs) if save else diffs
    if write_baseline:
        _write_baseline(project, diffs)
    diffs = with_baseline(diffs, project)
    seeds = list(edited_seeds(diff.versions, branch.files))
    report = Report(diffs, branch.base, seeds, time.perf_counter() - started, verbose)
    if summary:
        write_output(summary, f"{formats.as_markdown(report)}\n".encode())
    if output_format == "github":
        click.echo(formats.as_annotations(report, project.root))
    else:
        writers = {"text": text.as_text, "json": formats.as_json, "markdown": formats.as_markdown}
        click.echo(writers[output_format](report))
    click.get_current_context().exit(int(any(each.fails for each in diffs)))


def _selection(versions: Versions, select: Sequence[str], exclude: Sequence[str]) -> Callable[[str], bool]:
    """A model that was removed or renamed is also found by what it was."""
    if not select and not exclude:
        return lambda key: True
    now, before = Selector(versions.now), Selector(versions.before)
    chosen = set(now.select(select, exclude))
    with suppress(AssayError):  # the base's selectors.yml may lack the selector
        chosen |= {versions.key(k) for k in before.select(select, exclude) if k not in versions.now.nodes}
    unmatched = [each for each in now.unmatched if each in before.unmatched]
    if not chosen and not now.may_be_empty:
        raise AssayError(" ".join(["No model is selected.", *unmatched]))
    for warning in unmatched:
        warn(warning)
    return chosen.__contains__


def _saved(project: Project, diffs: Sequence[ModelDiff]) -> list[ModelDiff]:
    from assay.diff.result import Problem
    from assay.edit.apply import apply
    from assay.generate.plan import Plan
    from assay.generate.recorded.entry import Recorded
    from assay.generate.recorded.plan import add_tests
    from assay.lint.config import preset_of

    tests = {e.key: e.recorded for e in diffs if e.is_untested and isinstance(e.recorded, Recorded)}
    plan = Plan(project)
    names = dict(zip(tests, add_tests(plan, preset_of(project), tests.values()), strict=True))
    apply(project.root, changes := plan.changes())
    for each in diffs:
        if each.is_untested and isinstance(each.recorded, Problem):
            warn(printable(f"The example of {each.model} was not saved. {each.recorded.message}"))
    files = ", ".join(sorted({change.path for change in changes}))
    notice(f"Saved {count_of(len(names), 'unit test')} in {files}." if names else "No test was saved.")
    return [replace(each, tested_by=[names[each.key]]) if each.key in names else each for each in diffs]


def _write_baseline(project: Project, diffs: Sequence[ModelDiff]) -> None:
    """It adds to what the file has, since a branch shows only some models."""
    from assay.diff.run import baseline_keys
    from assay.edit.apply import apply

    held = read_baseline(project.workspace, "diff").keys()
    if added := set(baseline_keys(each for each in diffs if not each.in_baseline)) - held:
        apply(project.root, [baseline_change(project.workspace, "diff", [*held, *added])])
    advice = f" {how_to_commit(project.root)}" if added else ""
    notice(f"Added {count_of(len(added), 'problem')} to {BASELINE_FILE}.{advice}")
