"""`assay profile`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from assay.audit.profile import Profile, Request, profile_tables
from assay.audit.tables import find_table, is_stored, stored_table
from assay.cli import completion
from assay.cli.connection import columns_option, connected, table_format_option, where_option
from assay.cli.loading import load, selected
from assay.cli.options import project_options, selection_options
from assay.cli.output import terminal
from assay.cli.output.sheets import Block, Sheet, document
from assay.cli.parsing import SelectingCommand
from assay.cli.personal import maskings_of, say_hidden, show_personal_option
from assay.core.english import count_of
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.personal.masking import MASK

_HEADERS = {
    "column_name": "column",
    "data_type": "type",
    "null_count": "nulls",
    "distinct_count": "distinct",
    **{name: name for name in ("min", "max", "avg", "median", "stddev")},
}


@click.command("profile", cls=SelectingCommand)
@click.argument("names", nargs=-1, metavar="[TABLE]...", shell_complete=completion.tables)
@selection_options
@columns_option("--column", "only", "Only these columns.")
@columns_option("--exclude-column", "without", "All but these columns.")
@where_option
@click.option("--stats", is_flag=True, help="Add the median and standard deviation of numbers.")
@click.option(
    "--top", type=click.IntRange(0, 1000), default=0, metavar="N", help="Add the N most common values."
)
@click.option(
    "--approximate", is_flag=True, help="Estimate distinct counts, which is quicker on a large table."
)
@show_personal_option
@table_format_option
@project_options
def command(
    options: ProjectOptions,
    names: tuple[str, ...],
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    show_personal: bool,
    output_format: str,
    **request: Any,
) -> None:
    """Describe the columns of real tables.

    It also lists the data tests that the tables would pass.
    A TABLE is a model, a seed, a snapshot, SOURCE.TABLE or SCHEMA.TABLE.

    \b
    Examples:
      assay profile orders customers
      assay profile shop.payments --stats --top 3
      assay profile -s path:models/marts --format csv
    """
    if not names and not select:
        raise click.UsageError("Name a table, or select models with -s.")
    if exclude and not select:
        raise click.UsageError("--exclude leaves tables out of -s. For columns, use --exclude-column.")
    project = load(options)
    named = [find_table(project, name) for name in names]
    nodes = selected(project, select, exclude, "table", is_stored) if select else []
    tables = maskings_of(project, *named, *(stored_table(project, node) for node in nodes))
    with connected(project, options, f"Profiling {count_of(len(tables), 'table')}") as warehouse:
        profiles = profile_tables(warehouse, tables, Request(**request), show_personal)
    errors = [profile.error for profile in profiles if profile.error]
    if len(errors) == len(profiles) and len(set(errors)) == 1:
        raise AssayError(errors[0])
    if output_format == "json":
        click.echo(json.dumps({"tables": [_as_json(profile) for profile in profiles]}))
    elif done := [profile for profile in profiles if profile.columns]:
        blocks = [block for profile in done for block in _blocks(profile)]
        click.echo(_as_sheet(done).as_csv() if output_format == "csv" else document(blocks, output_format))
    for profile in profiles:
        say_hidden(profile.hidden, tables[profile.table], table=profile.table.label)
        if profile.error:
            terminal.print_error(f"{profile.table.label}: {profile.error}")
    click.get_current_context().exit(2 if errors else 0)


def _as_json(profile: Profile) -> dict[str, Any]:
    named = {"table": profile.table.label, "relation": profile.table.place}
    if profile.error:
        return named | {"error": profile.error}
    return named | {
        "row_count": profile.columns[0]["row_count"],
        "columns": profile.columns,
        "hidden_columns": profile.hidden,
    }


def _as_sheet(profiles: Sequence[Profile]) -> Sheet:
    rows = [
        [profile.table.label, *map(_as_cell, column.values())]
        for profile in profiles
        for column in profile.columns
    ]
    return Sheet(["table", *profiles[0].columns[0]], rows)


def _as_cell(value: object) -> object:
    """A list is written so that it can be pasted into YAML."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value


def _blocks(profile: Profile) -> Iterator[Block]:
    table, columns = profile.table, profile.columns
    place = f" ({table.place})" if table.node else ""
    yield f"# {table.label}{place}: {count_of(columns[0]['row_count'], 'row')}"
    shown = [key for key in _HEADERS if any(column.get(key) is not None for column in columns)]
    yield Sheet([_HEADERS[key] for key in shown], [[_figure(c, key) for key in shown] for c in columns])
    commonest = [
        [
            "" if rank else column["column_name"],
            each["value"],
            each["count"],
            f"{each['count'] / column['row_count']:.1%}",
        ]
        for column in columns
        for rank, each in enumerate(column.get("commonest", ()))
    ]
    if commonest:
        yield Sheet(["column", "commonest", "rows", "share"], commonest)
    suggested = [
        ["" if rank else column["column_name"], test["name"], _as_cell(test.get("values", ""))]
        for column in columns
        for rank, test in enumerate(column["suggested_tests"])
    ]
    if suggested:
        yield "Tests that the data would pass, and that the YAML lacks:"
        yield Sheet(["column", "test", "values" * any(row[2] for row in suggested)], suggested, cuts=False)


def _figure(column: Mapping[str, Any], key: str) -> object:
    value = column[key]
    if key == "distinct_count" and column.get("distinct_is_estimate"):
        return f"about {value:,}"
    if key in ("avg", "stddev") and value not in (None, MASK):
        number = float(value)
        return f"{number:.2f}" if 1 <= abs(number) < 1e15 else f"{number:.3g}"
    return value
