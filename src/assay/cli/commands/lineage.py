"""`assay lineage`."""

from __future__ import annotations

import click

from assay.cli import completion
from assay.cli.loading import load
from assay.cli.options import format_option, project_options
from assay.cli.output import terminal
from assay.dbt.options import ProjectOptions


@click.command("lineage")
@click.argument("name", metavar="MODEL[.COLUMN]", shell_complete=completion.tables)
@click.option(
    "--direction",
    type=click.Choice(["both", "upstream", "downstream"]),
    default="both",
    help="Which way to look. Default: both.",
)
@click.option("--depth", type=click.IntRange(min=1), help="Follow at most this many steps. Default: all.")
@format_option("json", "mermaid")
@project_options
def command(
    options: ProjectOptions, name: str, direction: str, depth: int | None, output_format: str
) -> None:
    """Show where columns come from and what reads them.

    MODEL may also be a seed, a snapshot or SOURCE.TABLE. It needs no warehouse.

    \b
    Examples:
      assay lineage orders.amount
      assay lineage shop.payments.amount --direction downstream
      assay lineage orders --depth 1 --format mermaid
    """
    from assay.cli.output import lineage
    from assay.core.suggest import nearest
    from assay.dry_run.inputs import DryRunInputs
    from assay.execution.context import RunContext
    from assay.lineage.graph import ColumnGraph
    from assay.lineage.links import OTHERS
    from assay.lineage.lookup import find
    from assay.lineage.view import view_of

    context = RunContext(load(options), "run")
    context.facts.answer = DryRunInputs(context).answer  # for templates that query, such as a date spine's
    graph = ColumnGraph(context)
    node, column = find(graph, name)
    if column and column not in (*(known := graph.trace(node.unique_id).columns), OTHERS):
        hint = f" Did you mean '{near}'?" if (near := nearest(column, known, 0.8)) else ""
        terminal.warn(f"Nothing declares '{column}', so assay assumes that {node.title} has it.{hint}")
    printers = {"text": lineage.as_text, "json": lineage.as_json, "mermaid": lineage.as_mermaid}
    click.echo(printers[output_format](view_of(graph, node, column, direction, depth)))
