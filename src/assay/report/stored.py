"""The rows that failing tests stored, read from the warehouse."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from assay.audit.tables import stored_table
from assay.core.english import count_of
from assay.core.errors import AssayError
from assay.dbt.operations.project import Call
from assay.files.spreadsheet import inert
from assay.personal.masking import headings
from assay.project.model import Node, Project
from assay.render.names import own_relation
from assay.report.artifacts import Run
from assay.report.checks import Check
from assay.report.graph import Entry, Graph, as_node, config_of
from assay.report.personal import personal_data
from assay.report.wording import counts_rows

AskEach = Callable[[Sequence[Call]], list[Any]]
MOST_TESTS = 200
LONGEST_VALUE = 500
_UNREAD = "Its rows were stored, but could not be read for this report."


@dataclass(frozen=True)
class Stored:
    notes: Sequence[str]
    columns: Sequence[str] = ()
    masked: Sequence[str] = ()
    rows: Sequence[Sequence[str | None]] = ()
    total: int = 0
    fault: str = ""  # for whoever runs the command, never for the page

    def as_csv(self) -> bytes:
        text = io.StringIO()
        rows = ([inert(cell or "") for cell in row] for row in (self.columns, *self.rows))
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
        return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def read_stored(
    project: Project, graph: Graph, run: Run, problems: Sequence[Check], limit: int, ask_each: AskEach
) -> dict[str, Stored]:
    """By test. `ask_each` is not called unless some failing test stored its rows in this very run."""
    found: dict[str, Stored] = {}
    wanted: list[Node] = []
    for check in problems:
        key = check.unique_id
        test = graph.entries.get(key)
        if (
            not test
            or check.status == "errored"
            or not key.startswith("test.")
            or not stores_failures(test, run)
        ):
            continue
        node = as_node(test)
        if run.results[key].relation != own_relation(project, node).render():
            fault = (
                f"dbt stored {check.name} in {run.results[key].relation}. Use the same --vars and profile."
            )
            found[key] = Stored(
                ["Its rows were stored somewhere that this report did not read."], fault=fault
            )
        elif len(wanted) == MOST_TESTS:
            found[key] = Stored([f"Rows are included for only the first {MOST_TESTS} checks."])
        else:
            wanted.append(node)
    if not wanted:
        return found

    personal = personal_data(project, run)
    maskings = {node.unique_id: personal.of_node(node.unique_id) for node in wanted}
    shared = {"limit": limit, "longest": LONGEST_VALUE}
    calls = [
        Call(
            "assay._stored_failures",
            {
                "names": stored_table(project, node).names,
                "masking": maskings[node.unique_id].argument,
                **shared,
            },
        )
        for node in wanted
    ]
    try:
        login, *answers = ask_each([Call("assay._text_rows", {"sql": "select 1 as n"}), *calls])
    except AssayError as error:
        login, answers = error, [error] * len(calls)
    for node, answer in zip(wanted, answers, strict=True):
        result = run.results[node.unique_id]
        if isinstance(answer, AssayError):
            # Only a failed login's reason is safe to print: a view's can quote the value that it failed on.
            unread = f"{result.relation} cannot be read. Query it yourself to see the reason."
            fault = str(login) if isinstance(login, AssayError) else unread
            found[node.unique_id] = Stored([_UNREAD], fault=fault)
        else:
            called = headings(answer["columns"], maskings[node.unique_id])
            renamed = {key: [called[name] for name in answer[key]] for key in ("columns", "masked")}
            found[node.unique_id] = _stored(node.entry, result.failures, answer | renamed)
    return found


def stores_failures(test: Entry, run: Run) -> bool:
    """A table that an earlier run left behind is not this run's."""
    configured = config_of(test).get("store_failures")
    return run.stores_failures if configured is None else bool(configured)


def _stored(test: Entry, failures: int | None, answer: Any) -> Stored:
    notes, total = [], answer["total"]
    if config_of(test).get("store_failures_as") == "view":
        notes.append("These rows are from when this report was made, not from when the check ran.")
    if counts_rows(test) and total != failures:
        notes.append(f"The stored rows have changed since the check ran: {count_of(total, 'row')} now.")
    rows = [[_cut(cell) for cell in row] for row in answer["rows"]]
    if rows != answer["rows"]:
        notes.append(f"Long values are cut at {LONGEST_VALUE} characters.")
    return Stored(notes, answer["columns"], answer["masked"], rows, total)


def _cut(cell: str | None) -> str | None:
    return cell[:LONGEST_VALUE] + "…" if cell and len(cell) > LONGEST_VALUE else cell
