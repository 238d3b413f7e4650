"""Prints test results for a person."""

from __future__ import annotations

import shlex
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import click

from assay.cli.options import typed_project_options
from assay.cli.output.terminal import notice, style
from assay.core.errors import AssayError, Position
from assay.dbt.profile import Target
from assay.generate import FILL_IN
from assay.project.model import Project
from assay.unit.case import Listing
from assay.unit.result import Result, Status

_COLOURS = {Status.PASS: "green", Status.FAIL: "red", Status.ERROR: "red", Status.UNSUPPORTED: "yellow"}
_COUNTED_AS = {
    Status.PASS: "passed",
    Status.FAIL: "failed",
    Status.ERROR: "in error",
    Status.UNSUPPORTED: "unsupported",
}
_MOST_LISTED = 40
_WIDTH_WHEN_PIPED = 160


def print_results(
    results: Sequence[Result],
    project: Project,
    seconds: float,
    *,
    verbose: bool,
    disabled: Sequence[Listing] = (),
) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH_WHEN_PIPED
    lines = []
    for result in results:
        if result.status is Status.PASS and (
            verbose or result.sql or result.warnings or len(results) <= _MOST_LISTED
        ):
            lines += [_heading(result), *_indented(_extras(result, with_logs=verbose))]
    for test in disabled if verbose or len(disabled) <= _MOST_LISTED else ():
        name = " ".join(filter(None, [test.model, test.name]))
        label = style("SKIPPED" if test.is_of_seed else "DISABLED", fg="yellow", bold=True)
        lines.append(f"{label} {name} {style(f'({test.position})', dim=True)}")
        lines += _indented([test.why_disabled] * test.is_of_seed)
    for result in results:
        if result.status is not Status.PASS:
            body = [f"{style(str(result.position), fg='cyan')}: {result.message}"]
            if result.position != result.test.position:
                body += [
                    *excerpt(project, result.position),
                    style(f"The test is at {result.test.position}", dim=True),
                ]
            body += [*table_of(result, width - 2), *_extras(result, with_logs=True)]
            body += _how_to_look_inside(result, project)
            if any(FILL_IN in line for line in body):
                body.append(f"To finish the test, give its inputs values and replace each {FILL_IN}.")
            lines += ["", _heading(result), *_indented(body)]
    click.echo("\n".join([*lines, "", summary(results, seconds, disabled)]).lstrip("\n"))


def _how_to_look_inside(result: Result, project: Project) -> list[str]:
    test, mismatches = result.test, result.difference.mismatches if result.difference else ()
    parents = (project.nodes[key] for key in test.parents if key in project.nodes)
    model = next((node for node in parents if test.model in (node.name, node.label)), None)
    if all(each.differing for each in mismatches) or not model or model.resource_type == "seed":
        return []
    name = model.label if model.package == project.name else f"{model.package}.{model.label}"
    chosen = [f"--test={test.name}"] if test.name.startswith("-") else ["--test", test.name]
    call = shlex.join(["assay", "show", name, *chosen, "--steps", *typed_project_options()])
    return ["", style("To see where rows vanish or multiply:", dim=True), f"  {call}"]


def table_of(result: Result, width: int = _WIDTH_WHEN_PIPED) -> list[str]:
    if result.difference is None:
        return []
    from assay.cli.output.difference import draw

    path = result.difference.expected.path
    elsewhere = [] if path == result.position.path else [f"The expected rows are in {path}"]
    return [*elsewhere, "", *draw(result.difference, width)]


def summary(results: Sequence[Result], seconds: float, disabled: Sequence[Listing]) -> str:
    counts = Counter("skipped" if test.is_of_seed else "disabled" for test in disabled)
    note = ", ".join(f"{count:,} {word}" for word, count in counts.items())
    return summary_of([result.status for result in results], seconds, note)


def summary_of(statuses: Sequence[Status], seconds: float, note: str = "") -> str:
    counts = Counter(statuses)
    parts = (
        style(f"{counts[status]:,} {_COUNTED_AS[status]}", fg=_COLOURS[status], bold=True)
        for status in Status
        if counts[status]
    )
    noted = [style(note, fg="yellow", bold=True)] if note else []
    return f"{', '.join([*parts, *noted]) or 'No tests'} ({seconds:.2f} s)"


def suggest_target(target: Target, statuses: Sequence[Status]) -> None:
    """A profile's default target is often a local database that the project's SQL was not written for."""
    failed = sum(status is not Status.PASS for status in statuses)
    if target.alternatives and failed > 1 and 3 * failed >= len(statuses):
        others = " or ".join(f"--target {name} ({adapter})" for adapter, name in target.alternatives.items())
        notice(
            f"Many tests did not pass on the target '{target.name}', which is {target.adapter}. "
            f"If the project is written for another warehouse, try {others}."
        )


def badge(status: Status) -> str:
    return style(status.value.upper(), fg=_COLOURS[status], bold=True)


def _heading(result: Result) -> str:
    return f"{badge(result.status)} {style(result.test.model, dim=True)} {result.test.name}"


def excerpt(project: Project, position: Position) -> list[str]:
    with suppress(AssayError, IndexError):
        if position.line:
            text = project.read(position.path).split("\n")[position.line - 1].strip()
            return [
                f"{style(f'{position.line:>4} |', dim=True)} {textwrap.shorten(text, 200, placeholder='…')}"
            ]
    return []


def _extras(result: Result, *, with_logs: bool) -> list[str]:
    logs = [style(f"log: {line}", dim=True) for line in result.logs] if with_logs else []
    warnings = [style(f"warning: {line}", fg="yellow") for line in result.warnings]
    return warnings + logs + (["", result.sql, ""] if result.sql else [])


def _indented(lines: Sequence[str]) -> list[str]:
    return [textwrap.indent(line, "  ") for line in lines]
