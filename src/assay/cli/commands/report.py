"""`assay report`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from assay.cli.connection import connected
from assay.cli.loading import load
from assay.cli.options import project_options
from assay.cli.output import terminal
from assay.cli.output.progress import with_progress
from assay.core.english import count_of
from assay.dbt.operations.project import Call
from assay.dbt.options import ProjectOptions

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("report")
@click.option("--output", "-o", type=_FILE, required=True, help="The HTML file to write.")
@click.option(
    "--rows",
    type=click.IntRange(0, 10_000),
    default=100,
    metavar="N",
    help="How many stored failures to include per test. Default: 100. With 0, assay does not connect.",
)
@click.option(
    "--results",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of dbt's run_results.json and sources.json. Default: the project's target folder.",
)
@click.option(
    "--history", type=_FILE, help="The file of past runs. Default: assay_history.db in the project."
)
@click.option(
    "--source/--no-source",
    help="Include SQL: the tested models' files, and the parts that findings quote. Default: no SQL.",
)
@project_options
def command(
    options: ProjectOptions,
    output: Path,
    rows: int,
    results: Path | None,
    history: Path | None,
    source: bool,
) -> None:
    """Write one HTML page on data quality, from dbt's last run.

    \b
    Examples:
      dbt build --store-failures; assay report --output quality.html
      assay report --output quality.html --target prod --rows 0
    """
    from assay.report.builds import not_rebuilt
    from assay.report.facts import Request, gather
    from assay.report.history import HISTORY_FILE
    from assay.report.html import render_page

    project = load(options)
    if output.resolve() == (history or project.root / HISTORY_FILE).resolve():
        raise click.UsageError("--output is the history file. Give the page a name of its own.")

    def ask_each(calls: Sequence[Call]) -> list[Any]:
        with connected(project, options, "Reading stored failures") as warehouse:
            return warehouse.ask_each(calls)

    request = Request(options, ask_each, rows, results, history, source, with_progress)
    facts = gather(project, request)
    faults = {f"Some rows are not in the page: {each.fault}" for each in facts.stored.values() if each.fault}
    for line in filter(None, [facts.caveat, *sorted(faults)]):
        terminal.warn(line)
    terminal.write_output(output, render_page(facts))
    click.echo(
        f"Wrote {output}: {count_of(len(facts.problems), 'problem')}. Of "
        f"{count_of(len(facts.tests), 'data test')}, {facts.counts['passed']:,} passed and "
        f"{facts.counts['not_run']:,} did not run." + f" {not_rebuilt(len(facts.stale))}." * bool(facts.stale)
    )
