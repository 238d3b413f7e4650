"""Profiles of tables, and the tests that their data would pass."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from assay.audit.saved_profiles import save_profile
from assay.audit.tables import Table
from assay.audit.warehouse import Warehouse
from assay.core.errors import AssayError
from assay.core.names import name_key
from assay.dbt.operations.project import Call
from assay.personal.masking import MASK, NOTHING, Masking, headings
from assay.project.model import Project

_MOST_ACCEPTED_VALUES = 10
_NUMBERS = ("integer", "decimal", "float")
_TIMES = ("date", "time", "timestamp", "timestamptz")
# dbt renders an accepted value as Jinja, and then puts it between quotes as it is.
_NOT_TAKEN_AS_TEXT = re.compile(r"['\\\x00-\x1f]|{[{%#]|^\s*(env_var|ref|var|source|doc)\s*\(")


@dataclass(frozen=True)
class Request:
    only: Sequence[str] = ()
    without: Sequence[str] = ()
    where: str | None = None
    approximate: bool = False
    stats: bool = False
    top: int = 0


@dataclass(frozen=True)
class Profile:
    table: Table
    columns: Sequence[Mapping[str, Any]] = ()
    error: str | None = None
    hidden: Sequence[str] = ()  # the columns that may be personal data


def profile_tables(
    warehouse: Warehouse, tables: Mapping[Table, Masking], request: Request, show_personal: bool
) -> list[Profile]:
    """A table that fails does not stop the others."""
    project, given = warehouse.project, asdict(request) | {"few": _MOST_ACCEPTED_VALUES}
    applied = {table: NOTHING if show_personal else masking for table, masking in tables.items()}
    answers = warehouse.ask_each(
        [
            Call("assay._profile_command", {"names": table.names, "masking": masking.argument, **given})
            for table, masking in applied.items()
        ]
    )
    tested = _tested_columns(project)
    profiles = []
    for table, answer in zip(tables, answers, strict=True):
        if isinstance(answer, AssayError):
            profiles.append(Profile(table, error=answer.message))
            continue
        save_profile(project, table, answer, bool(request.where), tables[table])
        called, hidden = headings((column["column_name"] for column in answer), applied[table]), []
        owner = table.node.unique_id if table.node else None
        for column in answer:
            present = tested.get((owner, column["column_name"].lower()), set())
            passing = () if request.where else _passing_tests(column)  # some rows say nothing of the rest
            column["suggested_tests"] = [test for test in passing if test["name"] not in present]
            values = column.pop("values")
            if request.top:
                column["commonest"] = values[: request.top]
            column["column_name"] = called[column["column_name"]]
            if column.pop("is_hidden"):
                hidden.append(column["column_name"])
                column |= dict.fromkeys(_withheld_figures(column), MASK)
            del column["kind"]
        profiles.append(Profile(table, answer, hidden=hidden))
    return profiles


def _withheld_figures(column: Mapping[str, Any]) -> list[str]:
    """Those that the query would have worked out, were the column not hidden."""
    if column["null_count"] == column["row_count"] or column["kind"] not in (*_NUMBERS, *_TIMES):
        return []
    of_numbers = ("avg", "median", "stddev") * (column["kind"] in _NUMBERS)
    return [name for name in ("min", "max", *of_numbers) if name in column]


def _passing_tests(column: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    filled, values = column["row_count"] - column["null_count"], column["values"]
    is_exact = not column.get("distinct_is_estimate")
    # dbt's `unique` ignores NULLs. Floats that never repeat are measurements, not keys.
    if is_exact and column["distinct_count"] == filled > 1 and column["kind"] not in ("float", "boolean"):
        yield {"name": "unique"}
    if filled and not column["null_count"]:
        yield {"name": "not_null"}
    are_all = sum(each["count"] for each in values) == filled
    is_legible = column["kind"] == "text" and not column["is_hidden"]
    # Values that seldom repeat are no fixed list.
    if is_legible and are_all and 0 < len(values) <= min(_MOST_ACCEPTED_VALUES, filled / 2):
        listed = sorted(each["value"] for each in values)
        if not any(map(_NOT_TAKEN_AS_TEXT.search, listed)):
            yield {"name": "accepted_values", "values": listed}


def _tested_columns(project: Project) -> dict[tuple[str | None, str], set[str]]:
    tested: dict[tuple[str | None, str], set[str]] = {}
    for test in project.load_rest()["nodes"].values():
        about, parents = test.get("test_metadata"), test.get("depends_on", {}).get("nodes")
        if about and parents and (column := test.get("column_name") or about["kwargs"].get("column_name")):
            owner = test.get("attached_node") or parents[-1]  # dbt attaches no test to a source
            tested.setdefault((owner, name_key(str(column))), set()).add(about["name"])
    return tested
