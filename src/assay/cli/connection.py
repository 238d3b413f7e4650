"""What the commands that look at real tables share."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from assay.audit.warehouse import Warehouse
from assay.cli.options import format_option
from assay.cli.sheets import printable
from assay.cli.terminal import notice
from assay.dbt.options import ProjectOptions
from assay.dbt.program import find_program
from assay.project.model import Project

table_format_option = format_option("json", "csv", "markdown")
where_option = click.option("--where", metavar="SQL", help="Look only at the rows that meet this condition.")


def _at_commas(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    parts = (part for text in given for part in re.findall(r'(?:"[^"]*"|`[^`]*`|[^,])+', text))
    return [part.strip() for part in parts if part.strip()]


def columns_option(
    name: str, target: str, help_text: str
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """It may be repeated, or list several with commas."""
    return click.option(name, target, multiple=True, metavar="COLUMNS", callback=_at_commas, help=help_text)


@contextmanager
def connected(project: Project, options: ProjectOptions, doing: str) -> Iterator[Warehouse]:
    """Shows a spinner on a terminal, and one line in a log."""
    program, text = find_program(options.dbt), printable(f"{doing} on the target '{project.target.name}'")
    if not sys.stderr.isatty():
        notice(f"{text}.")
        yield Warehouse(project, program)
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as spinner:
        task = spinner.add_task(text)

        def on_start(total: int) -> Callable[[], object]:
            done = itertools.count(1)
            counted = f"{text}: {{}} of {total}" if total > 1 else text
            return lambda: spinner.update(task, description=counted.replace("{}", str(next(done))))

        yield Warehouse(project, program, on_start)
