"""`assay mutate`."""

from __future__ import annotations

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from assay.adequacy.mutation import MutantStatus, Mutation, Outcome, score
from assay.adequacy.survey import models_of
from assay.changes.lines import changed_lines
from assay.cli.loading import load, load_branch, or_default, selected
from assay.cli.options import format_option, project_options, selection_options, since_option
from assay.cli.output import terminal
from assay.cli.output.catches import Catches, catch_as_json, catch_lines
from assay.cli.output.github import annotation
from assay.cli.output.progress import with_progress
from assay.cli.output.terminal import printable, style
from assay.cli.output.test_formats import as_data
from assay.cli.output.test_results import print_results
from assay.cli.parsing import SelectingCommand
from assay.core.english import count_of
from assay.core.errors import Position
from assay.dbt.options import ProjectOptions
from assay.project.model import Node, Project
from assay.unit.suite import select_tests

_MOST_MODELS_NAMED = 5
_COLOURS = {
    MutantStatus.CAUGHT: "green",
    MutantStatus.TIMEOUT: "green",
    MutantStatus.MISSED: "red",
    MutantStatus.UNCOVERED: "yellow",
}


@click.command("mutate", cls=SelectingCommand)
@selection_options
@since_option("the lines that have changed")
@format_option("json", "github")
@click.option("--verbose", "-v", is_flag=True, help="List every mutant, with the test that caught it.")
@project_options
def command(
    options: ProjectOptions,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    since: str | None,
    output_format: str,
    verbose: bool,
) -> None:
    """List the mistakes that no unit test would notice.

    It makes one small mistake in a model, such as > for >=, and runs the model's tests. Each mistake is
    called a mutant. Your files are not changed.

    It exits 1 if the tests miss a mutant, or if there is a mutant that no test reaches.

    \b
    Examples:
      assay mutate -s orders
      assay mutate --since origin/main
    """
    started = time.perf_counter()
    project = load(options)
    select_tests(project)  # it refuses a project that has none
    models = _chosen(project, or_default(project, select, exclude), exclude)
    lines = None if since is None else changed_lines(load_branch(project, options, since), models)
    mutation = Mutation(project, [m for m in models if lines is None or m.path in lines], with_progress)
    if broken := mutation.run_unmutated():
        if output_format == "json":
            click.echo(json.dumps({"mutants": [], "results": as_data(broken)}))
        else:
            print_results(broken, project, time.perf_counter() - started, verbose=False)
        terminal.notice(
            "Nothing was mutated. Fix these tests first, or leave their models out with --exclude."
        )
        click.get_current_context().exit(1)
    outcomes = mutation.run(lines)
    missed = [each for each in outcomes if each.status is MutantStatus.MISSED]
    survivors = [each for each in outcomes if each.status in (MutantStatus.MISSED, MutantStatus.UNCOVERED)]
    catches = _catches(project, missed) if missed and output_format != "github" else {}
    summary = _summary(outcomes, time.perf_counter() - started)
    if output_format == "json":
        click.echo(json.dumps({"mutants": [_as_json(project, each, catches) for each in outcomes]}))
    elif output_format == "github":
        annotations = (_annotation(project, each) for each in survivors)
        click.echo("\n".join([*annotations, *_uncovered_note(project, outcomes), summary]))
    else:
        blocks = [_as_text(project, each, catches) for each in (outcomes if verbose else missed)]
        click.echo(
            "\n\n".join([*blocks, *_advice(missed, catches), *_uncovered_note(project, outcomes), summary])
        )
    if unread := [model.label for model in mutation.unread()]:
        terminal.warn(
            f"assay could not compile or parse some SQL of {_first_few(unread)}, so that SQL has no mutants."
        )
    if lines is None:
        _note_stale_acceptances(project, models, outcomes)
    click.get_current_context().exit(int(bool(survivors)))


def _chosen(project: Project, select: Sequence[str], exclude: Sequence[str]) -> list[Node]:
    mutable = {node.unique_id for node in models_of(project, project.nodes)}

    def is_wanted(node: Node) -> bool:
        return node.unique_id in mutable and (bool(select) or node.package == project.name)

    models = selected(project, select, exclude, "model", is_wanted)
    return sorted(models, key=lambda model: model.path)


def _catches(project: Project, missed: Sequence[Outcome]) -> Catches:
    from assay.adequacy.examples.advice import catches_for  # the search is slow to import

    return catches_for(project, [each.mutant for each in missed], with_progress)


def _position(project: Project, outcome: Outcome) -> Position:
    return Position(project.nodes[outcome.mutant.model].path, outcome.mutant.line)


def _as_json(project: Project, outcome: Outcome, catches: Catches) -> dict[str, object]:
    mutant, model = outcome.mutant, project.nodes[outcome.mutant.model]
    place = {"model": model.label, "path": model.path, "line": mutant.line}
    change = {"before": mutant.before.strip(), "after": mutant.after.strip(), "status": outcome.status.value}
    advice = {"example": catch_as_json(catches[mutant.name])} if mutant.name in catches else {}
    return place | change | {"id": mutant.name, "operator": mutant.operator, "note": outcome.note} | advice


def _annotation(project: Project, outcome: Outcome) -> str:
    message = f"No test fails if this line becomes: {outcome.mutant.after.strip()}"
    title = f"{outcome.status.value.capitalize()} {outcome.mutant.name}"
    return annotation("error", project.root, _position(project, outcome), title, message)


def _as_text(project: Project, outcome: Outcome, catches: Catches) -> str:
    mutant = outcome.mutant
    before, after = (printable(line.strip().expandtabs(1)) for line in (mutant.before, mutant.after))
    start = _shared_length(before, after)
    end = _shared_length(before[start:][::-1], after[start:][::-1])

    def marked(sign: str, line: str, colour: str) -> str:
        changed = style(line[start : len(line) - end], fg=colour, bold=True)
        return f"  {style(sign, fg=colour)} {line[:start]}{changed}{line[len(line) - end :]}"

    badge = style(outcome.status.value.upper(), fg=_COLOURS.get(outcome.status), bold=True)
    about = ", ".join(filter(None, [mutant.operator.replace("_", " "), mutant.name, printable(outcome.note)]))
    head = f"{badge} {style(str(_position(project, outcome)), fg='cyan')} {style(f'({about})', dim=True)}"
    advice = catch_lines(catches[mutant.name]) if mutant.name in catches else ()
    return "\n".join([head, marked("-", before, "red"), marked("+", after, "green"), *advice])


def _shared_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _advice(missed: Sequence[Outcome], catches: Catches) -> Iterator[str]:
    if rest := len(missed) - len(catches):
        yield (
            f"assay did not search for example rows for {count_of(rest, 'missed mutant')}. "
            "Try `assay generate test`."
        )
    if missed:
        yield style(
            "Add a test that fails with the change. If no test could, accept the mutant in assay.yml:\n"
            f"  mutate:\n    accepted:\n      {missed[0].mutant.name}: the reason",
            dim=True,
        )


def _uncovered_note(project: Project, outcomes: Sequence[Outcome]) -> Iterator[str]:
    uncovered = Counter(
        project.nodes[e.mutant.model].label for e in outcomes if e.status is MutantStatus.UNCOVERED
    )
    if uncovered:
        named = _first_few([f"{name} ({count:,})" for name, count in uncovered.most_common()])
        yield (
            f"No test reaches mutants in {named}; --verbose lists them.\n"
            "Add tests that reach them, or choose other models with --select, --exclude or --since."
        )


def _first_few(models: Sequence[str]) -> str:
    more = len(models) - _MOST_MODELS_NAMED
    return ", ".join(models[:_MOST_MODELS_NAMED]) + (
        f" and {count_of(more, 'more model')}" if more > 0 else ""
    )


def _summary(outcomes: Sequence[Outcome], seconds: float) -> str:
    if not outcomes:
        return "There is nothing to mutate."
    counts, (noticed, counted) = Counter(each.status for each in outcomes), score(outcomes)
    parts = (
        style(f"{counts[f]:,} {f.value}", fg=_COLOURS.get(f), bold=True) for f in MutantStatus if counts[f]
    )
    return f"{', '.join(parts)}. Score: {terminal.percent(noticed, counted)} ({seconds:.2f} s)"


def _note_stale_acceptances(project: Project, models: Sequence[Node], outcomes: Sequence[Outcome]) -> None:
    used = {each.mutant.name for each in outcomes if each.status is MutantStatus.ACCEPTED}
    left_out = {node.label for node in project.nodes.values()} - {model.label for model in models}
    for name, (_, position) in project.settings.accepted_mutants.items():
        if name not in used and name.rpartition("-")[0] not in left_out:
            terminal.warn(f"{position}: No mutant '{name}' survives. Remove it from the accepted mutants.")
