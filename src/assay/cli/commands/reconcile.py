"""`assay reconcile`."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from decimal import Decimal

import click

from assay.audit.reconcile import Sides, compare_rows, compare_totals, file_to_attach
from assay.audit.tables import find_table
from assay.cli import completion
from assay.cli.connection import columns_option, connected, table_format_option, where_option
from assay.cli.loading import load
from assay.cli.options import project_options
from assay.cli.output import reconcile as reconcile_output
from assay.cli.output.sheets import document
from assay.cli.personal import maskings_of, say_hidden, show_personal_option
from assay.dbt.options import ProjectOptions
from assay.personal.masking import NOTHING


def _threshold(_: click.Context, option: click.Parameter, text: str | None) -> Decimal:
    number = (text or "0").strip().removesuffix("%" if option.name == "percent" else "")
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", number, re.ASCII):
        raise click.BadParameter("Give a number that is not negative, such as 0.5.")
    return Decimal(number)


@click.command("reconcile")
@click.argument("a", shell_complete=completion.tables)
@click.argument("b", required=False, shell_complete=completion.tables)
@click.option(
    "--against",
    metavar="TARGET",
    help="Look for B in this dbt target. If you leave out B, it has the same name as A.",
)
@columns_option("--key", "key", "Compare row by row, pairing rows by these columns.")
@columns_option("--column", "only", "With --key: compare only these columns.")
@columns_option("--by", "by", "Compare totals for each group of these columns.")
@columns_option("--sum", "sums", "Add up these columns. Default: every number.")
@columns_option("--match", "renamed", "Pair columns that have different names. Write each pair as IN_A=IN_B.")
@columns_option("--exclude-column", "without", "Leave these columns out.")
@click.option(
    "--percent-threshold", "percent", callback=_threshold, metavar="N", help="Let a number differ by N%."
)
@click.option(
    "--absolute-threshold", "absolute", callback=_threshold, metavar="N", help="Let a number differ by N."
)
@where_option
@click.option(
    "--limit",
    type=click.IntRange(0, 10_000),
    metavar="N",
    help="Samples to show. Default: 5 rows, or 20 groups.",
)
@show_personal_option
@table_format_option
@project_options
def command(
    options: ProjectOptions,
    a: str,
    b: str | None,
    against: str | None,
    key: list[str],
    only: list[str],
    by: list[str],
    sums: list[str],
    renamed: list[str],
    without: list[str],
    percent: Decimal,
    absolute: Decimal,
    where: str | None,
    limit: int | None,
    show_personal: bool,
    output_format: str,
) -> None:
    """Compare two real tables, by totals or row by row.

    It exits 1 if they differ.
    A and B are each a model, a seed, a snapshot, SOURCE.TABLE or SCHEMA.TABLE.

    \b
    Examples:
      assay reconcile orders shop.orders --by ordered_on --percent-threshold 0.5
      assay reconcile orders legacy.orders --key order_id
      assay reconcile orders --against prod --key order_id
    """
    if against == "" or not (b or against):
        raise click.UsageError("Name a second table, or another target with --against.")
    if key and (by or sums):
        raise click.UsageError("--key compares rows, not totals. Leave out --by and --sum.")
    if only and not key:
        raise click.UsageError("--column needs --key. For totals, use --sum.")
    pairs = [[name.strip() for name in text.split("=")] for text in renamed]
    if any(len(pair) != 2 or not all(pair) for pair in pairs):
        raise click.UsageError("--match takes a column of A and a column of B, such as id=order_id.")
    project = load(options)
    other = load(replace(options, target=against)) if against else project
    first, second = find_table(project, a), find_table(other, b or a)
    attach = file_to_attach(project.target, other.target, second) if against else None
    if show_personal:
        maskings = [NOTHING, NOTHING]
    elif against:
        maskings = [maskings_of(project, first)[first], maskings_of(other, second)[second]]
    else:
        maskings = list(maskings_of(project, first, second).values())
    sides = Sides(first, second, where, without, attach, pairs, maskings)
    with connected(project, options, f"Comparing {first.place} with {second.place}") as warehouse:
        if key:
            result = compare_rows(
                warehouse, sides, key, only, 5 if limit is None else limit, percent, absolute
            )
        else:
            result = compare_totals(
                warehouse, sides, by, sums, percent, absolute, 20 if limit is None else max(1, limit)
            )
    if output_format == "json":
        click.echo(json.dumps(result))
    elif output_format == "csv":
        click.echo(reconcile_output.as_sheet(result).as_csv())
    else:
        click.echo(document(list(reconcile_output.as_blocks(result)), output_format))
    say_hidden(result["hidden_columns"], *maskings)
    click.get_current_context().exit(0 if result["same"] else 1)
