"""Checks that a test's runs end with the table that one full build gives."""

from __future__ import annotations

from collections.abc import Sequence

from assay.core.english import count_of, listed
from assay.core.errors import AssayError
from assay.core.names import name_key
from assay.core.suggest import did_you_mean
from assay.engine.base import ResultSet, RowsTable
from assay.engine.values import Row
from assay.execution.doubts.doubt import Outcome, Question
from assay.execution.job import Job, Made
from assay.execution.materializations.series import Ran
from assay.project.model import Node
from assay.render.interface import Rendered
from assay.sql.tables import TableName
from assay.sql.types import NUMBERS
from assay.unit.case import Comparison, FullRefresh
from assay.unit.compare import Mismatch, compare
from assay.unit.expected import Expected
from assay.unit.result import Difference

_SIDE = "_assay_table"
_RUNS, _FULL = "after the runs", "full refresh"
_MOST_NAMED = 5


def both_tables(wanted: FullRefresh, last: tuple[Made, ResultSet], full: Ran) -> Question:
    """One query on both, so that each answer to a doubt holds for the runs and for the full build alike."""
    engine, names = full.inputs.context.engine, [column.name for column in full.table.columns]
    for excluded in wanted.excluded:
        if excluded.value.lower() not in map(str.lower, names):
            hint = did_you_mean(excluded.value, names)
            raise AssayError(f"The model gives no column '{excluded.value}'.{hint}", excluded.position)
    left_out = {each.value.lower() for each in wanted.excluded}
    if not (names := [name for name in names if name.lower() not in left_out]):
        raise AssayError("Every column is excluded, so nothing would be compared.", wanted.position)
    stored = {column.name.lower() for column in last[1].columns}
    if lacking := [name for name in names if name.lower() not in stored]:
        raise AssayError(f"Only a full refresh gives the column '{lacking[0]}'.", wanted.position)
    quote, tables, made, selects = engine.dialect.quote, [], {}, []
    for side, (job, table) in {_RUNS: last, _FULL: (full.made, full.table)}.items():
        name = TableName(None, None, f"_assay_{side.split()[-1]}")
        tables.append(RowsTable(name, table.columns, table.rows))
        made[name] = job
        cells = ", ".join(map(quote, names))
        selects.append(f"select '{side}' as {quote(_SIDE)}, {cells} from {quote(name.identifier)}")
    query = Rendered(" union all ".join(selects), "", (), {})
    return Question(Job(query, tables, session=last[0].job.session, made=made), engine)


def difference_between(outcome: Outcome, wanted: FullRefresh, model: Node) -> Difference | None:
    result = outcome.rows()
    columns = result.columns[1:]
    actual, rebuilt = ([row[1:] for row in result.rows if row[0] == side] for side in (_RUNS, _FULL))
    if not (mismatches := compare(rebuilt, actual, [column.type for column in columns])):
        return None
    keys = model.config.get("unique_key") or []
    keys = {name_key(key.strip()) for key in ([keys] if isinstance(keys, str) else keys)}
    places = {at for at, column in enumerate(columns) if column.name.lower() in keys}
    mismatches = [part for each in mismatches for part in _unpaired(each, places or {0}, actual, rebuilt)]
    lines = [wanted.position.line or 1] * len(rebuilt)
    expected = Expected(columns, tuple(range(len(columns))), rebuilt, lines, wanted.position.path)
    return Difference(expected, actual, mismatches, Comparison(), is_of_full_refresh=True)


def _unpaired(
    each: Mismatch, keys: set[int], actual: Sequence[Row], rebuilt: Sequence[Row]
) -> list[Mismatch]:
    """Rows with other keys, or a second copy of a right row, are not one row that has gone stale."""
    if (
        each.actual is not None
        and each.differing
        and (each.differing & keys or actual[each.actual] in rebuilt)
    ):
        return [Mismatch(each.expected, None), Mismatch(None, each.actual)]
    return [each]


def explained(difference: Difference, runs: int, full: Ran) -> str:
    """Each kind of wrong row, with its usual cause."""
    mismatches, names = difference.mismatches, [column.name for column in difference.expected.columns]
    extra = [difference.actual[m.actual] for m in mismatches if m.expected is None and m.actual is not None]
    copies = sum(row in difference.expected.rows for row in extra)
    stale = [names[at] for at in sorted({at for each in mismatches for at in each.differing})]
    has_key = full.inputs.scenario.model.config.get("unique_key")
    kinds = {
        "The runs never loaded {}. "
        "The is_incremental() filter may skip rows that come late, or on its boundary.": sum(
            each.actual is None for each in mismatches
        ),
        "The runs left other values in {}, in {columns}. A changed row may not be selected again, "
        "or may be computed from only the new part of its inputs.": sum(
            bool(m.differing) for m in mismatches
        ),
        "The runs loaded {} more than once. "
        + (
            "The unique_key may be NULL, which matches nothing."
            if has_key
            else "The model may need a unique_key."
        ): copies,
        "The runs kept {} that a full refresh does not give. A row stays when its input is deleted or "
        + ("no longer passes a filter." if has_key else "changed, as the model has no unique_key."): len(
            extra
        )
        - copies,
    }
    lines = [f"After run {runs}, the table is not what a full refresh gives."]
    for text, count in kinds.items():
        lines += [text.format(count_of(count, "row"), columns=listed(stale, _MOST_NAMED))] * bool(count)
    if clocks := _made_of_no_input(stale, full):
        remedy = f"same_as_full_refresh: {{exclude_columns: [{', '.join(clocks)}]}}"
        lines.append(f"If a column must differ, as a load time does, write '{remedy}'.")
    return "\n".join(lines)


def _made_of_no_input(names: Sequence[str], full: Ran) -> list[str]:
    """Such as a load time or the id of a run. A number of that kind is a count."""
    from assay.sql.query import resolve  # it imports sqlglot, which is slow

    shape = resolve(full.selected.sql, full.inputs.context.engine.dialect).shape
    counts = {column.name for column in full.table.columns if column.type.kind in NUMBERS}
    return [name for name in names if name not in counts and not shape.origins(name)]
