"""`assay keys`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import click

from assay.audit.tables import Table, find_table
from assay.cli import completion
from assay.cli.connection import connected, table_format_option, where_option
from assay.cli.loading import load
from assay.cli.options import project_options
from assay.cli.output import terminal
from assay.cli.output.sheets import Sheet, document
from assay.cli.personal import maskings_of, say_hidden, show_personal_option
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.personal.masking import NOTHING


@click.command("keys")
@click.argument("name", metavar="TABLE", shell_complete=completion.tables)
@click.argument("column")
@where_option
@click.option(
    "--max-depth",
    type=click.IntRange(1, 50),
    default=10,
    metavar="N",
    help="How many levels of nesting to read. Default: 10.",
)
@click.option("--sql", "extract", is_flag=True, help="Print a select statement with one column for each key.")
@show_personal_option
@table_format_option
@project_options
def command(
    options: ProjectOptions, name: str, show_personal: bool, output_format: str, **request: Any
) -> None:
    """Show the nested keys of a JSON column.

    It prints the types and counts of each key.
    A TABLE is a model, a seed, a snapshot, SOURCE.TABLE or SCHEMA.TABLE.

    \b
    Examples:
      assay keys events payload
      assay keys raw.forms answers --sql > models/staging/stg_answers.sql
    """
    if request["extract"] and output_format == "csv":
        raise click.UsageError("--sql prints a query, not a table. Leave out --format csv.")
    project = load(options)
    table = find_table(project, name)
    masking = NOTHING if show_personal else maskings_of(project, table)[table]
    with connected(project, options, f"Reading the keys of {table.label}") as warehouse:
        found = warehouse.ask("_keys_command", names=table.names, masking=masking.argument, **request)
    rows = sorted(found["rows"], key=lambda row: _order(found["steps"][row["path"]]))
    select = _select(table, found, request["where"]) if request["extract"] else None
    if output_format == "json":
        counts = {key: found[key] for key in ("not_json", "scalars", "goes_deeper", "is_hidden")}
        result = {"table": table.label, "column": request["column"], "keys": rows, **counts}
        click.echo(json.dumps(result | ({"sql": select} if select else {})))
    elif select:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", select))])
        click.echo(select if output_format == "text" else f"{fence}sql\n{select}\n{fence}")
    elif output_format == "text":
        tree = Sheet(["key", "type", "count"], list(_tree(found["steps"], rows)))
        click.echo(tree.as_text() if rows else "The column holds no keys.")
    else:
        names = ["path", "key", "data_type", "total_count"]
        sheet = Sheet(names, [[row[name] for name in names] for row in rows])
        click.echo(sheet.as_csv() if output_format == "csv" else document([sheet], output_format))
    say_hidden([f"the keys of {request['column']}"] * found["is_hidden"], masking)
    for note in _notes(found, request["max_depth"]):
        terminal.notice(note)


def _order(steps: list[str | None]) -> list[tuple[bool, str]]:
    return [(step is not None, step or "") for step in steps]


def _tree(steps_of: Mapping[str, list[str | None]], rows: list[dict[str, Any]]) -> Iterator[list[object]]:
    paths = {row["path"]: tuple(steps_of[row["path"]]) for row in rows}
    last_child = {steps[:-1]: steps for steps in paths.values()}
    before = None
    for row in rows:
        steps = paths[row["path"]]
        is_last = [last_child[steps[: depth - 1]] == steps[:depth] for depth in range(2, len(steps) + 1)]
        lines = ["   " if last else "│  " for last in is_last]
        if steps != before:  # otherwise it is the same key with another type
            lines[-1:] = ["└─ " if last else "├─ " for last in is_last[-1:]]
            lines.append(
                "[]" if steps[-1] is None else json.dumps(steps[-1]) if steps[-1] in ("", "[]") else steps[-1]
            )
        before = steps
        yield ["".join(lines), row["data_type"], row["total_count"]]


def _select(table: Table, found: Mapping[str, Any], where: str | None) -> str:
    """For a node it is a model's SQL, in which a key must not be read as Jinja."""
    from assay.templating import as_jinja_text

    if not found["expressions"]:
        raise AssayError("The column holds no JSON object with keys, so there is nothing to select.")
    body = "select\n    " + ",\n    ".join(found["expressions"])
    # The casts were chosen for these rows, and could fail on others.
    condition = re.sub(r"(?i)^where\b\s*", "", (where or "").strip())
    ending = f"\nwhere {condition}" if condition else ""
    if table.node is None:
        return f"{body}\nfrom {found['table']}{ending}"
    return f"{as_jinja_text(body)}\nfrom {{{{ {table.node.call} }}}}{as_jinja_text(ending)}"


def _notes(found: Mapping[str, Any], max_depth: int) -> Iterator[str]:
    if found["not_json"]:
        yield f"Rows that are not JSON: {found['not_json']:,}."
    if found["scalars"]:
        yield f"Rows that hold neither an object nor an array: {found['scalars']:,}."
    if found["goes_deeper"]:
        yield f"There are values below level {max_depth}. Raise --max-depth to see them."
