"""Compares two tables in the warehouse. Only totals and samples come back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from typing import Any

from assay.audit.tables import Table
from assay.audit.warehouse import Warehouse
from assay.core.errors import AssayError
from assay.dbt.profile import Target
from assay.personal.masking import MASK, NOTHING, Masking, headings

VERDICTS = ("only_in_a", "only_in_b", "changed")
_EXACT = Context(prec=1000, traps=[])
_NAME_LISTS = ("key", "columns", "by", "sums", "only_in_a", "only_in_b", "hidden")
_REASONS = {"missing_in_model": "only_in_a", "missing_in_source": "only_in_b", "null_measure": "mismatch"}


@dataclass(frozen=True)
class Sides:
    a: Table
    b: Table
    where: str | None = None
    without: Sequence[str] = ()
    attach: str | None = None  # the DuckDB file that holds b
    renamed: Sequence[Sequence[str]] = ()  # pairs of a column of a and one of b
    maskings: Sequence[Masking] = (NOTHING, NOTHING)

    def __post_init__(self) -> None:
        if self.a.names == self.b.names:
            raise AssayError(f"Both sides are the table {self.a.place}, so there is nothing to compare.")

    @property
    def arguments(self) -> dict[str, Any]:
        maskings = self.maskings
        if not all(each.is_foreign for each in maskings):
            # A column of a table from outside the project is taken to hold what its partner does.
            maskings = [replace(each, shown=None) if each.is_foreign else each for each in maskings]
        return vars(self) | {"a": self.a.names, "b": self.b.names, "maskings": [m.argument for m in maskings]}


def file_to_attach(own: Target, other: Target, table: Table) -> str | None:
    """The comparison is one query, so one connection must reach both targets' tables."""
    both = f"The targets '{own.name}' and '{other.name}'"
    if own.adapter != other.adapter or any(
        own.details.get(key) != other.details.get(key) for key in ("host", "port", "account")
    ):
        raise AssayError(f"{both} are on different servers, and one query cannot read both.")
    if not own.warehouse.reads_other_databases and table.database != own.database:
        raise AssayError(
            f"{both} are in different databases, and one {own.warehouse.title} query cannot read both."
        )
    if other.file is None or other.file == own.file or table.database != other.database:
        return None
    if own.database == other.database:
        raise AssayError(
            f"{both} have files of the same name, which DuckDB cannot open together. Rename one of the files."
        )
    return other.file


def compare_totals(
    warehouse: Warehouse,
    sides: Sides,
    by: Sequence[str],
    sums: Sequence[str],
    percent: Decimal,
    absolute: Decimal,
    limit: int,
) -> dict[str, Any]:
    thresholds = {"percent": f"{percent:f}", "absolute": f"{absolute:f}"}
    answer = _ask(warehouse, "_reconcile_totals", sides, **thresholds, by=by, sums=sums, limit=limit)
    rows, names = answer["rows"], answer["by"]
    _refuse_if_filtered_away(sides, bool(rows))
    total, differing = rows[0][:2] if rows else (0, 0)
    measures = ["count(*)", *(f"sum({name})" for name in answer["sums"])]
    groups = [
        {
            "group": dict(zip(names, row[2:], strict=False)),
            "measures": [
                _measure(name, *row[start : start + 3])
                for name, start in zip(measures, range(2 + len(names), len(row), 3), strict=True)
            ],
        }
        for row in rows
    ]
    found = {"by": names, "group_count": total, "differing_group_count": differing, "groups": groups}
    return _result(sides, answer, bool(differing)) | found


def _ask(warehouse: Warehouse, macro: str, sides: Sides, **arguments: Any) -> Any:
    """The macro's answer, with no value for the name of a column."""
    answer = warehouse.ask(macro, **sides.arguments, **arguments)
    lists = [answer[name] for name in _NAME_LISTS if name in answer]
    unlike = [each["column"] for each in answer["unlike"]]
    called = headings((name for names in (*lists, unlike) for name in names), *sides.maskings)
    for names in lists:
        names[:] = (called[name] for name in names)
    for each in answer["unlike"]:
        each["column"] = called[each["column"]]
    return answer


def _measure(name: str, a: str | None, b: str | None, reason: str | None) -> dict[str, Any]:
    measure = {
        "measure": name,
        "a": _plain(a),
        "b": _plain(b),
        "difference": None,
        "percent_difference": None,
    }
    if a == b == MASK:
        measure |= {"difference": MASK, "percent_difference": MASK}
    elif a is not None and b is not None and (gap := _EXACT.subtract(Decimal(b), Decimal(a))).is_finite():
        measure["difference"] = _plain(gap)
        if Decimal(a):
            measure["percent_difference"] = f"{_EXACT.divide(gap * 100, abs(Decimal(a))):.3g}"
    return measure | {"status": _REASONS.get(reason, reason) if reason else "match"}


def _plain(number: str | Decimal | None) -> str | None:
    if number is None:
        return None
    return MASK if number == MASK else f"{Decimal(number).normalize(_EXACT):f}"


def compare_rows(
    warehouse: Warehouse,
    sides: Sides,
    key: Sequence[str],
    only: Sequence[str],
    limit: int,
    percent: Decimal = Decimal(0),
    absolute: Decimal = Decimal(0),
) -> dict[str, Any]:
    thresholds = {"percent": f"{percent:f}", "absolute": f"{absolute:f}"}
    # Each row that comes back carries the totals, so one is needed even if none is shown.
    answer = _ask(warehouse, "_reconcile_rows", sides, **thresholds, key=key, only=only, limit=max(limit, 1))
    key, columns = answer["key"], answer["columns"]
    counts = dict(zip("ab", (side["rows"] for side in answer["sides"]), strict=True))
    _refuse_if_filtered_away(sides, any(counts.values()))
    totals, mismatches = dict.fromkeys(VERDICTS, 0), dict.fromkeys(columns, 0)
    samples: dict[str, list[dict[str, Any]]] = {verdict: [] for verdict in VERDICTS}
    for verdict, total, copies, *cells in answer["rows"]:
        totals[verdict] = total
        sample: dict[str, Any] = {"key": dict(zip(key, cells, strict=False))}
        a, b, differs, count = (dict(zip(columns, cells[len(key) + at :: 4], strict=True)) for at in range(4))
        if verdict == "changed":
            mismatches = count
            sample["changes"] = {name: {"a": a[name], "b": b[name]} for name in columns if differs[name]}
        else:
            sample |= {"copies": copies, "values": a}
        samples[verdict].append(sample)
    duplicates = {
        name: {
            "count": listed[0][0] if (listed := side["duplicates"]) else 0,
            "samples": [
                {"key": dict(zip(key, row[2:], strict=True)), "rows": row[1]} for row in listed[:limit]
            ],
        }
        for name, side in zip("ab", answer["sides"], strict=True)
    }
    return _result(sides, answer, any(totals.values())) | {
        "key": key,
        "rows": counts,
        "identical": counts["a"] - totals["only_in_a"] - totals["changed"],
        **totals,
        "mismatches": mismatches,
        "duplicated_keys": duplicates,
        "samples": {verdict: listed[:limit] for verdict, listed in samples.items()},
    }


def _refuse_if_filtered_away(sides: Sides, has_rows: bool) -> None:
    if sides.where and not has_rows:
        raise AssayError("--where leaves no row on either side, so nothing was compared.")


def _result(sides: Sides, answer: Mapping[str, Any], rows_differ: bool) -> dict[str, Any]:
    columns = {name: answer[name] for name in ("only_in_a", "only_in_b")} | {"unlike_types": answer["unlike"]}
    is_same = not rows_differ and not any(columns.values())
    places = {"a": sides.a.place, "b": sides.b.place}
    return places | {"same": is_same, "columns": columns, "hidden_columns": answer["hidden"]}
