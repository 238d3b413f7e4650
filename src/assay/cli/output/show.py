"""Prints the rows of a model, or the row count of each of its steps."""

from __future__ import annotations

import json
import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence

import click
from rich.cells import cell_len

from assay.cli.output.data import keys_of, rows_as_data
from assay.cli.output.places import place_keys
from assay.cli.output.sheets import Block, Sheet, document
from assay.core.english import count_of, listed
from assay.engine.base import ResultSet
from assay.engine.values import NOT_COMPUTED, Json, Value, for_json, show
from assay.files.spreadsheet import inert
from assay.show.rows import Shown, Step
from assay.show.sample import Sample
from assay.sql.types import Column, Kind

_MOST_ROWS = 100


def print_rows(sample: Sample, cte: str | None, shown: Shown, output_format: str) -> None:
    result = shown.result
    unknown = [
        c.name for at, c in enumerate(result.columns) if any(r[at] is NOT_COMPUTED for r in result.rows)
    ]
    if output_format == "json":
        columns = [
            {"name": key, "type": _type_of(column), "is_computed": column.name not in unknown}
            for key, column in zip(keys_of(result.columns), result.columns, strict=True)
        ]
        _print_json(sample, cte, {"columns": columns, "rows": rows_as_data(result), "doubt": shown.doubt})
        return
    notes = [f"? stands for a value that assay cannot compute offline, in {listed(unknown)}."] * bool(unknown)
    notes += [shown.doubt] if shown.doubt else []
    if output_format == "csv":
        _print_document([*_origin(sample, "text"), *notes], "text", err=True)
        lines = [[_name(key) for key in keys_of(result.columns)], *(map(_field, row) for row in result.rows)]
        click.echo("\n".join(map(",".join, lines)))
        return
    part = f", CTE {cte}" if cte else ", table after the run" * bool(sample.table_after)
    table = _table(sample.model.label + part, result, output_format)
    _print_document([*_origin(sample, output_format), *table, *notes], output_format)


def print_steps(sample: Sample, cte: str | None, steps: Sequence[Step], output_format: str) -> None:
    if output_format == "json":
        _print_json(sample, cte, {"steps": list(map(_step_as_data, steps))})
        return
    firsts: dict[str, str] = {}  # each error and doubt, with the step that met it first
    rows = []
    for step in steps:
        remark = ""
        if problem := str(step.error or step.doubt or ""):
            is_new = problem not in firsts
            first = firsts.setdefault(problem, step.name)
            remark = ("error" if step.error else "in doubt") + ("" if is_new else f", as in {first}")
        rows.append((step.name, step.position and step.position.line, step.count, remark))
    width = 4 if firsts or output_format == "csv" else 3
    sheet = Sheet(("step", "line", "rows", "note")[:width], [row[:width] for row in rows], cuts=False)
    notes = [f"{name}: {problem}" for problem, name in firsts.items()]
    if output_format == "csv":
        _print_document([*_origin(sample, "text"), *notes], "text", err=True)
        click.echo(sheet.as_csv())
    else:
        heading = f"# {sample.model.label}, step by step"
        _print_document([*_origin(sample, output_format), heading, sheet, *notes], output_format)


def _step_as_data(step: Step) -> dict[str, object]:
    error = step.error
    return {
        "kind": step.kind,
        "name": step.name,
        "line": step.position and step.position.line,
        "rows": step.count,
        "doubt": step.doubt,
        "error": error
        and {**(place_keys(error.position) if error.position else {}), "message": error.message},
    }


def _print_json(sample: Sample, cte: str | None, own: Mapping[str, object]) -> None:
    given = {call: rows_as_data(table) for call, table in sample.generated.items()}
    head = {"model": sample.model.label, "cte": cte, "test": sample.test and sample.test.name}
    click.echo(json.dumps({**head, "given": None if sample.test else given, "notes": sample.notes, **own}))


def _print_document(blocks: Sequence[Block], output_format: str, *, err: bool = False) -> None:
    parts = []
    for block in blocks:
        if isinstance(block, Sheet) or block.startswith("# "):
            parts.append(document([block], output_format))
            continue
        lines = [document([line], output_format) for line in block.splitlines()]
        if output_format == "text":
            lines = [
                textwrap.fill(line, _room(), break_long_words=False, break_on_hyphens=False) for line in lines
            ]
        parts.append("\n".join(lines))
    click.echo("\n\n".join(parts), err=err)


def _origin(sample: Sample, output_format: str) -> Iterator[Block]:
    yield " ".join(sample.notes)
    for call, table in sample.generated.items():
        yield from _table(f"Given {call}", table, output_format)


def _table(title: str, result: ResultSet, output_format: str) -> Iterator[Block]:
    yield f"# {title}: {count_of(len(result.rows), 'row')}"
    if not result.columns:
        return
    names, types = [c.name for c in result.columns], [_type_of(c) for c in result.columns]
    rows = [list(map(show, row)) for row in result.rows[:_MOST_ROWS]]
    upright = Sheet(names, [types, *rows], cuts=False)
    if output_format == "markdown" or _fits(upright):
        yield upright
    else:
        headers = ["column", "type", *(f"row {nth}" for nth in range(1, len(rows) + 1))]
        on_its_side = Sheet(headers, list(zip(names, types, *rows, strict=True)), cuts=False)
        numbered: list[list[object]] = [["", *types], *([nth, *row] for nth, row in enumerate(rows, 1))]
        yield on_its_side if _fits(on_its_side) else Sheet(["row", *names], numbered, cuts=False)
    if len(rows) < len(result.rows):
        yield f"These are the first {_MOST_ROWS} rows. --format csv and --format json print all."


def _type_of(column: Column) -> str:
    return "unknown" if column.type.kind is Kind.UNKNOWN else column.type.name


def _fits(sheet: Sheet) -> bool:
    columns = zip(sheet.headers, *sheet.rows, strict=True)
    return sum(max(cell_len(str(cell)) for cell in column) + 2 for column in columns) - 2 <= _room()


def _room() -> int:
    return shutil.get_terminal_size((120, 24)).columns


def _name(text: str) -> str:
    return text if text.isidentifier() else _field(text)


def _field(value: Value) -> str:
    """Text is always quoted and NULL never is, which Python's csv module can do only from 3.12."""
    if isinstance(value, list | dict):
        value = json.dumps(for_json(value), ensure_ascii=False)
    elif isinstance(value, Json):
        value = value.text
    elif value is None:
        return ""
    elif not isinstance(value, str) and not {",", '"'} & set(value := show(value)):
        return str(value)
    return '"' + inert(value).replace('"', '""') + '"'
